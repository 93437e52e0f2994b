// Axes, marks and legends.
import { brief, html, svg } from "./dom.js";

/** @typedef {{label: string, min?: number, max: number, isLog?: boolean, names?: string[], unit?: number}} Axis */

const MARGIN = { left: 74, right: 28, top: 22, bottom: 50 };

/** Round values for an axis's ticks. @param {number} min @param {number} max @param {number} [unit] */
export function roundValues(min, max, unit = 0) {
  const rough = (max - min) / 6 || 1;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = unit
    ? unit * 2 ** Math.max(Math.ceil(Math.log2(rough / unit)), 0)
    : power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(min / step);
  return Array.from({ length: Math.floor(max / step) - first + 1 }, (_, index) => (first + index) * step);
}

/** @param {Axis} axis */
function ticksOf({ min = 0, max, isLog, names, unit }) {
  if (names) return names.map((_, index) => index);
  if (!isLog) return roundValues(min, max, unit);
  return roundValues(Math.log10(min), Math.log10(max), 1).map((exponent) => 10 ** exponent);
}

/** @param {Axis} axis @param {number} start @param {number} end @returns {(value: number) => number} */
function scaleOf({ min = 0, max, isLog }, start, end) {
  const warp = isLog ? Math.log10 : Number;
  return (value) => start + ((warp(value) - warp(min)) / (warp(max) - warp(min) || 1)) * (end - start);
}

/** An axis with a place for each name. @param {string} label @param {string[]} names @returns {Axis} */
export function namedAxis(label, names) {
  return { label, names, min: -0.6, max: names.length - 0.4 };
}

/** Axes to draw on: `x` and `y` turn values into places. @param {Axis} across @param {Axis} up */
export function plot(across, up, width = 620, height = 320) {
  const floor = height - MARGIN.bottom;
  const x = scaleOf(across, MARGIN.left, width - MARGIN.right);
  const y = scaleOf(up, floor, MARGIN.top);
  const chart = svg("svg", {
    class: "chart",
    viewBox: `0 0 ${width} ${height}`,
    role: "img",
    "aria-label": `${up.label} against ${across.label}`,
  });
  for (const tick of ticksOf(up)) {
    chart.append(
      svg("line", { class: "grid", x1: MARGIN.left, x2: width - MARGIN.right, y1: y(tick), y2: y(tick) }),
      svg("text", { x: MARGIN.left - 6, y: y(tick) + 5, "text-anchor": "end" }, brief(tick)),
    );
  }
  for (const tick of ticksOf(across)) {
    chart.append(
      svg(
        "text",
        { x: x(tick), y: floor + 19, "text-anchor": "middle" },
        across.names?.[tick] ?? brief(tick),
      ),
    );
  }
  chart.append(
    svg("text", { x: (MARGIN.left + width) / 2, y: height - 7, "text-anchor": "middle" }, across.label),
    svg("text", { transform: `translate(15 ${floor / 2}) rotate(-90)`, "text-anchor": "middle" }, up.label),
  );
  return { chart, x, y };
}

/** @param {[number, number][]} points */
export function curve(points, style = "series-0") {
  return svg("polyline", {
    class: `curve ${style}`,
    points: points.map((point) => point.join(",")).join(" "),
  });
}

/** @param {number} cx @param {number} cy @param {string} style @param {string} title */
export function dot(cx, cy, style, title, r = 6) {
  return svg("circle", { class: style, cx, cy, r }, svg("title", {}, title));
}

/** @param {[string, string][]} entries each a style and its meaning */
export function legend(entries) {
  return html(
    "ul",
    { class: "legend" },
    entries.map(([style, text]) => html("li", {}, html("span", { class: `swatch ${style}` }), text)),
  );
}
