// The page of a search: the metric plane with its front, and time against each parameter.
import { curve, dot, legend, namedAxis, plot } from "./charts.js";
import { embeddedData, figure, html, panel, remark, table, themeButton } from "./dom.js";

/** @typedef {{parameters: Record<string, string>, status: string, efficiency?: number, utilization?: number, on_front?: boolean, time_us?: number, rank?: number}} Configuration */

/** @type {{space: string, gpu: string, strategy: string, evaluated: number, parameters: Record<string, string[]>, configurations: Configuration[]}} */
const search = embeddedData();
const ranked = search.configurations
  .filter((each) => each.rank)
  .sort((a, b) => Number(a.rank) - Number(b.rank));

/** @param {Configuration} each */
function describeConfiguration(each) {
  const settings = Object.entries(each.parameters)
    .map(([name, value]) => `${name}=${value}`)
    .join(" ");
  return `${settings}: ${each.time_us ? `${figure(each.time_us)} µs` : each.status}`;
}

function planePanel() {
  const measured = search.configurations.filter((each) => each.efficiency);
  const efficiency = (/** @type {Configuration} */ each) => Number(each.efficiency);
  const utilization = (/** @type {Configuration} */ each) => Number(each.utilization);
  const [mostEfficient, mostUtilized] = [efficiency, utilization].map(
    (read) => measured.reduce((most, each) => Math.max(most, read(each)), 0) || 1,
  );
  const { chart, x, y } = plot(
    { label: "Efficiency, against the highest", max: 1 },
    { label: "Utilization, against the highest", max: 1 },
    620,
    400,
  );
  /** @param {Configuration} each @returns {[number, number]} */
  const placeOf = (each) => [x(efficiency(each) / mostEfficient), y(utilization(each) / mostUtilized)];
  const front = measured.filter((each) => each.on_front).sort((a, b) => efficiency(a) - efficiency(b));
  chart.append(
    ...measured.map((each) => dot(...placeOf(each), "muted", describeConfiguration(each), 4)),
    curve(front.map(placeOf)),
    ...front.map((each) => dot(...placeOf(each), "series-0", describeConfiguration(each))),
  );
  if (ranked[0]?.efficiency)
    chart.append(dot(...placeOf(ranked[0]), "ring", describeConfiguration(ranked[0]), 11));
  return panel(
    "The metric plane",
    legend([
      ["series-0", "on the front"],
      ["muted", "beaten on both metrics"],
      ["series-1", "ringed: the fastest"],
    ]),
    chart,
    remark("Point at a dot for its parameters."),
  );
}

/** @param {[string, string[]]} parameter */
function parameterPanel([name, values]) {
  const slowest = Number(ranked[ranked.length - 1].time_us);
  const { chart, x, y } = plot(namedAxis(name, values), { label: "Time, µs", max: slowest }, 620, 270);
  // Spread sideways by rank, so that equal times do not hide each other.
  const dots = ranked.map((each, index) =>
    dot(
      x(values.indexOf(each.parameters[name]) + (index ? ((index * 0.618) % 1) * 0.4 - 0.2 : 0)),
      y(Number(each.time_us)),
      index ? "series-0" : "series-1",
      describeConfiguration(each),
      index ? 4 : 8,
    ),
  );
  chart.append(...dots.reverse());
  return panel(`Time against ${name}`, chart);
}

const parameterNames = Object.keys(search.parameters);
const fastest = ranked
  .slice(0, 12)
  .map((each) => [
    each.rank,
    ...parameterNames.map((name) => each.parameters[name]),
    figure(Number(each.time_us)),
  ]);
document.title = `${search.space} - warpsim`;
document.body.append(
  html(
    "header",
    {},
    html("h1", {}, search.space, html("small", {}, ` on ${search.gpu}`)),
    html(
      "div",
      { class: "controls" },
      remark(
        `The ${search.strategy} strategy timed ${search.evaluated} of ${search.configurations.length} configurations.`,
      ),
      themeButton(),
    ),
  ),
  html(
    "main",
    { class: "columns" },
    planePanel(),
    panel("The fastest", table(["Rank", ...parameterNames, "µs"], fastest)),
    ranked.length > 0 && Object.entries(search.parameters).map(parameterPanel),
  ),
);
