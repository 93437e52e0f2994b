// Source and PTX side by side, with heat.
import { fileName, sourceLines, totalStalls } from "./data.js";
import { brief, chooser, html, panel, remark, reveal } from "./dom.js";

/** @import { Place, Scene, Statement, View } from "./data.js" */

/** @type {[string, (line: Record<string, any>) => number, (statement: Statement) => number][]} */
const HEATS = [
  ["Ops", (line) => line.warp_ops, (statement) => statement[5]],
  ["Cycles, with stalls", (line) => totalStalls(line.stalls), (statement) => statement[6]],
  ["Divergent branches", (line) => line.divergent_branches ?? 0, (statement) => statement[7]],
  ["Bank conflicts", (line) => line.shared_bank_conflicts ?? 0, (statement) => statement[8]],
];

/** @param {number} number @param {string} text @param {number} [heat] @param {number} [hottest] */
export function codeRow(number, text, heat, hottest = 1) {
  const bar =
    heat !== undefined &&
    html("td", { class: "heat", style: `--share: ${heat / hottest}` }, heat > 0 && brief(heat));
  return html(
    "tr",
    { "data-line": number },
    bar,
    html("td", { class: "number" }, number),
    html("td", { class: "text" }, text),
  );
}

/** @param {HTMLElement[]} rows */
export function codePane(rows) {
  return html(
    "div",
    { class: "pane", tabindex: 0 },
    html("table", { class: "code" }, html("tbody", {}, rows)),
  );
}

/** @param {Scene} scene @param {string} file @param {number} heat */
function listings(scene, file, heat) {
  const [, ofLine, ofStatement] = HEATS[heat];
  const statements = scene.details?.statements ?? [];
  /** @type {Map<number, number>} */
  const heats = new Map();
  for (const line of scene.launch?.lines ?? []) if (line.file === file) heats.set(line.line, ofLine(line));
  const hottestLine = Math.max(1, ...heats.values());
  const hottestStatement = statements.reduce((most, each) => Math.max(most, ofStatement(each)), 1);
  const lineRows = sourceLines(scene.run, file).map((text, index) =>
    codeRow(index + 1, text, heats.get(index + 1) ?? 0, hottestLine),
  );
  const ptxRows = statements.map((each) =>
    codeRow(each[3], each[0].replace(/\s+/g, " "), ofStatement(each), hottestStatement),
  );

  /** @param {Place[]} places */
  function mark(places) {
    const isMarked = (/** @type {string} */ path, /** @type {number} */ line) =>
      places.some((place) => place.file === path && place.line === line);
    lineRows.forEach((row, index) => row.classList.toggle("marked", isMarked(file, index + 1)));
    ptxRows.forEach((row, index) =>
      row.classList.toggle("marked", isMarked(statements[index][1], statements[index][2])),
    );
    if (places[0].file === file) reveal(lineRows[places[0].line - 1]);
    reveal(ptxRows[statements.findIndex((each) => each[1] === places[0].file && each[2] === places[0].line)]);
  }
  lineRows.forEach((row, index) => row.addEventListener("click", () => mark([{ file, line: index + 1 }])));
  ptxRows.forEach((row, index) =>
    row.addEventListener("click", () => mark([{ file: statements[index][1], line: statements[index][2] }])),
  );
  const hottest = [...heats].find(([, value]) => value === hottestLine)?.[0] ?? [...heats.keys()][0] ?? 1;
  return {
    panels: [
      panel(
        fileName(file),
        lineRows.length
          ? codePane(lineRows)
          : remark("The source file could not be read when this page was made."),
      ),
      panel("PTX, in the first launch", ptxRows.length ? codePane(ptxRows) : remark("None was recorded.")),
    ],
    start: () => mark(scene.marks[0]?.file === file ? scene.marks : [{ file, line: hottest }]),
  };
}

/** @param {Scene} scene @returns {View} */
export function sourceView(scene) {
  /** @type {Place[]} */
  const places = [...scene.marks, ...(scene.launch?.lines ?? [])];
  const files = [...new Set(places.map((place) => place.file))];
  if (!files.length) return { element: remark("No line ran.") };
  const body = html("div", { class: "columns" });
  const chosen = { file: 0, heat: 0 };
  /** @param {Partial<typeof chosen>} change */
  function show(change = {}) {
    Object.assign(chosen, change);
    const { panels, start } = listings(scene, files[chosen.file], chosen.heat);
    body.replaceChildren(...panels);
    start();
  }
  const controls = html(
    "div",
    { class: "controls" },
    chooser(
      "Heat by",
      HEATS.map(([name]) => name),
      0,
      (heat) => show({ heat }),
    ),
    files.length > 1 && chooser("File", files.map(fileName), 0, (file) => show({ file })),
    remark("Counts are totals over all warps. Click a line to see its PTX."),
  );
  return { element: html("div", {}, controls, body), start: show };
}
