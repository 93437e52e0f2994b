// One SM's cycles: a row for each warp slot, coloured by what its warp was doing.
import { legend, roundValues } from "./charts.js";
import { NO_DETAILS, fileName, sourceLines } from "./data.js";
import { button, figure, html, panel, remark } from "./dom.js";

/** @import { Details, Scene, Span, View } from "./data.js" */

const GUTTER = 64;
const RULER = 26;

class Timeline {
  /** @param {Details} details */
  constructor(details) {
    this.details = details;
    this.canvas = html("canvas", {
      class: "timeline",
      role: "img",
      "aria-label": "What each warp did in each cycle",
    });
    this.rows = 1 + details.spans.reduce((most, span) => Math.max(most, span[0]), 0);
    this.first = details.spans.reduce((least, span) => Math.min(least, span[3]), Infinity);
    this.last = details.horizon || details.spans.reduce((most, span) => Math.max(most, span[3] + span[4]), 0);
    this.from = this.first;
    this.length = this.last - this.first;
    this.rowHeight = 0;
  }

  get pixelsPerCycle() {
    return (this.canvas.clientWidth - GUTTER) / this.length;
  }

  /** @param {number} from @param {number} length */
  show(from, length) {
    this.length = Math.min(Math.max(length, 16), this.last - this.first);
    this.from = Math.min(Math.max(from, this.first), this.last - this.length);
    this.draw();
  }

  /** @param {number} factor @param {number} [about] the cycle that stays in place */
  zoom(factor, about = this.from + this.length / 2) {
    this.show(about - (about - this.from) / factor, this.length / factor);
  }

  /** @param {number} cycles */
  pan(cycles) {
    this.show(this.from + cycles, this.length);
  }

  /** @param {MouseEvent} event */
  cycleAt(event) {
    return this.from + (event.offsetX - GUTTER) / this.pixelsPerCycle;
  }

  /** @param {MouseEvent} event */
  spanAt(event) {
    const [row, cycle] = [Math.floor((event.offsetY - RULER) / this.rowHeight), this.cycleAt(event)];
    return this.details.spans.find(
      ([slot, , , start, cycles]) => slot === row && cycle >= start && cycle < start + cycles,
    );
  }

  /** @param {CanvasRenderingContext2D} pen @param {CSSStyleDeclaration} style */
  drawSpans(pen, style) {
    const { spans, reasons } = this.details;
    const scale = this.pixelsPerCycle;
    // A canvas takes only resolved colours, which a property that holds one gives.
    const colours = reasons.map(([key]) => {
      this.canvas.style.borderColor = `var(--${key})`;
      return style.borderTopColor;
    });
    for (const [slot, , , start, cycles, reason] of spans) {
      const left = Math.max(start - this.from, 0) * scale;
      const width = Math.min(start + cycles - this.from, this.length) * scale - left;
      if (width <= 0) continue;
      // A barrier is a thin bar with a post at its end, so that it needs no colour to be seen.
      const [top, height] = [RULER + slot * this.rowHeight, this.rowHeight - 1];
      const isBarrier = reasons[reason][0] === "barrier";
      pen.fillStyle = colours[reason];
      pen.fillRect(GUTTER + left, top + (isBarrier ? height / 3 : 0), width, isBarrier ? height / 3 : height);
      if (isBarrier)
        pen.fillRect(GUTTER + left + width - Math.min(width, 2), top, Math.min(width, 2), height + 1);
    }
  }

  draw() {
    const { canvas } = this;
    const pen = canvas.getContext("2d");
    if (!pen || !canvas.isConnected) return;
    this.rowHeight = Math.min(Math.max(Math.floor((innerHeight * 0.55) / this.rows), 6), 40);
    const height = RULER + this.rows * this.rowHeight;
    canvas.style.height = `${height}px`;
    [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, height * devicePixelRatio];
    canvas.dataset.cycles = String(Math.round(this.length));
    pen.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(canvas);
    this.drawSpans(pen, style);
    pen.fillStyle = style.color;
    pen.font = "15px sans-serif";
    pen.textBaseline = "middle";
    pen.fillText("cycle", 0, RULER / 2);
    for (const tick of roundValues(this.from, this.from + this.length)) {
      const left = GUTTER + (tick - this.from) * this.pixelsPerCycle;
      pen.fillRect(left, 4, 1, RULER - 4);
      pen.fillText(figure(tick), left + 4, RULER / 2);
    }
    for (let row = 0; row < this.rows; row += Math.ceil(16 / this.rowHeight))
      pen.fillText(`slot ${row}`, 0, RULER + (row + 0.5) * this.rowHeight);
  }
}

/** @param {Scene} scene @param {Details} details @param {Span} span */
function describeSpan(scene, details, [, block, warp, , cycles, reason, statement]) {
  const [, file, line] = details.statements[statement];
  return `Block ${block}, warp ${warp}: ${details.reasons[reason][1]} for ${figure(cycles)} cycles, at ${fileName(file)}:${line}  ${sourceLines(scene.run, file)[line - 1]?.trim() ?? ""}`;
}

/** @param {Scene} scene @returns {View} */
export function timelineView(scene) {
  const { details } = scene;
  if (!details?.spans.length)
    return {
      element: remark(details ? "That SM ran no block; choose another with --record-sm." : NO_DETAILS),
    };
  const timeline = new Timeline(details);
  const hint =
    "Point at a bar to read it, and double-click for its line. Scroll or press + and − to zoom; drag or press ← and → to move.";
  const readout = html("p", { class: "readout" }, hint);
  timeline.canvas.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      timeline.zoom(Math.exp(-event.deltaY / 300), timeline.cycleAt(event));
    },
    { passive: false },
  );
  timeline.canvas.addEventListener("mousemove", (event) => {
    if (event.buttons) timeline.pan(-event.movementX / timeline.pixelsPerCycle);
    const span = timeline.spanAt(event);
    readout.textContent = span ? describeSpan(scene, details, span) : hint;
  });
  timeline.canvas.addEventListener("dblclick", (event) => {
    const statement = details.statements[timeline.spanAt(event)?.[6] ?? -1];
    if (statement) scene.showSource(scene.run, [{ file: statement[1], line: statement[2] }]);
  });
  /** @type {Record<string, () => void>} */
  const keys = {
    "+": () => timeline.zoom(2),
    "=": () => timeline.zoom(2),
    "-": () => timeline.zoom(0.5),
    ArrowLeft: () => timeline.pan(-timeline.length / 4),
    ArrowRight: () => timeline.pan(timeline.length / 4),
  };
  const used = new Set(details.spans.map((span) => span[5]));
  return {
    element: panel(
      `SM ${details.sm}, in the first launch`,
      html(
        "div",
        { class: "controls" },
        button("Zoom in", keys["+"]),
        button("Zoom out", keys["-"]),
        button("Show all", () => timeline.show(0, Infinity)),
      ),
      legend(
        details.reasons
          .filter((_, reason) => used.has(reason))
          .map(([key, words]) => [`stall-${key}`, words]),
      ),
      timeline.canvas,
      readout,
      remark(
        "A slot holds one warp at a time. ",
        details.horizon > 0 && `Only the first ${figure(details.horizon)} cycles were recorded. `,
        "--record-sm chooses the SM.",
      ),
    ),
    start() {
      onresize = () => timeline.draw();
      timeline.draw();
    },
    press: (event) => event.key in keys && (keys[event.key](), true),
  };
}
