// The figures, the bottleneck, the findings and the advice.
import { comparedLaunches, fileName, runNames, sourceLines, totalStalls } from "./data.js";
import { figure, html, panel, percentage, remark, table } from "./dom.js";

/** @import { Finding, Launch, Place, Run, Scene, View } from "./data.js" */

/** @type {[string, (launch: Launch) => number | undefined, (value: number) => string][]} */
const FIGURES = [
  ["Warp-ops", (launch) => launch.warp_ops, figure],
  ["Barrier arrivals", (launch) => launch.barrier_arrivals, figure],
  ["Warp instructions", (launch) => launch.warp_instructions, figure],
  ["SIMD efficiency", (launch) => launch.thread_instructions / (32 * launch.warp_instructions), percentage],
  ["Divergent branches", (launch) => launch.divergent_branches, figure],
  [
    "Global sectors of 32 bytes",
    (launch) => launch.global_load_sectors + launch.global_store_sectors,
    figure,
  ],
  ["Bank conflicts", (launch) => launch.shared_bank_conflicts, figure],
  ["Occupancy", (launch) => launch.occupancy.warps_per_sm / launch.occupancy.max_warps_per_sm, percentage],
  ["Cycles", (launch) => launch.cycles, figure],
  ["Time, µs", (launch) => launch.time_us, figure],
];

/** @param {Scene} scene */
function figuresPanel(scene) {
  const launches = comparedLaunches(scene);
  const isPair = launches.length > 1;
  const rows = FIGURES.map(([label, read, format]) => {
    const values = launches.map((launch) => (launch ? (read(launch) ?? NaN) : NaN));
    const change = values[1] / values[0] - 1;
    const changed =
      isPair && change && Number.isFinite(change)
        ? `${change > 0 ? "+" : "−"}${percentage(Math.abs(change))}`
        : "";
    return [label, ...values.map((value) => (Number.isNaN(value) ? "" : format(value))), changed];
  });
  const { report, launchCounts } = scene.run;
  const count = launchCounts[report.launches.indexOf(scene.launch ?? {})];
  return panel(
    "Figures",
    table(["", ...runNames(scene.runs), isPair && "Change"], rows),
    remark(
      `Warp-ops are weighed by the cost table “${report.cost}”.`,
      report.line_range && ` Counts, but not cycles, are of lines ${report.line_range}.`,
      count > 1 && ` All are summed over ${figure(count)} launches.`,
    ),
  );
}

/** @param {Scene} scene @param {Run} run @param {Place[]} places @param {string} [kernel] */
function placeLink(scene, run, places, kernel) {
  const [{ file, line }] = places;
  const click = () => scene.showSource(run, places, kernel);
  return html(
    "div",
    { class: "place" },
    html("button", { type: "button", class: "link", click }, `${fileName(file)}:${line}`),
    html("code", {}, sourceLines(run, file)[line - 1]?.trim()),
  );
}

/** @param {Scene} scene @param {Run} run @param {Finding} finding @param {string} label */
function findingCard(scene, run, finding, label) {
  const places = [
    { file: finding.file, line: finding.line },
    { file: finding.other_file, line: finding.other_line },
  ].filter((place) => place.line);
  return html(
    "article",
    { class: `finding ${label}` },
    html(
      "p",
      {},
      html(
        "strong",
        {},
        scene.runs.length > 1 && `${runNames(scene.runs)[scene.runs.indexOf(run)]}, `,
        `${label}: `,
      ),
      finding.message,
    ),
    places.map((place) => placeLink(scene, run, [place, ...places], finding.kernel)),
    finding.explanation && remark(finding.explanation),
    finding.cure && html("p", {}, finding.cure),
  );
}

/** @param {Scene} scene */
function bottleneckPanel(scene) {
  const { launch, run } = scene;
  if (!launch?.bottleneck) return null;
  /** @type {(Place & {stalls?: Record<string, number>})[]} */
  const lines = [...launch.lines];
  const [worst] = lines.sort((a, b) => totalStalls(b.stalls) - totalStalls(a.stalls));
  return panel(
    "Bottleneck",
    html("p", {}, launch.bottleneck),
    worst && [
      remark(
        `Warps spend the most time, ${percentage(totalStalls(worst.stalls) / launch.warp_cycles)}, on this line:`,
      ),
      placeLink(scene, run, [worst]),
    ],
  );
}

/** @param {Scene} scene @returns {View} */
export function summaryView(scene) {
  const urgencies = ["error", "warning", "note"];
  const findings = urgencies.flatMap((severity) =>
    scene.runs.flatMap((run) =>
      run.report.findings
        .filter((finding) => finding.severity === severity)
        .map((finding) => findingCard(scene, run, finding, severity)),
    ),
  );
  const advice = scene.runs.flatMap((run) =>
    run.report.advice.map((each) => findingCard(scene, run, each, "advice")),
  );
  return {
    element: html(
      "div",
      { class: "columns" },
      html(
        "div",
        {},
        scene.launch ? figuresPanel(scene) : panel("Figures", remark("No kernel was launched.")),
        bottleneckPanel(scene),
      ),
      html(
        "div",
        {},
        panel(
          "Findings",
          findings.length ? findings : remark("None. Races are looked for only with --check."),
        ),
        advice.length > 0 && panel("Advice", advice),
      ),
    ),
  };
}
