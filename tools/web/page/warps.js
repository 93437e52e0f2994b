// Ops and barrier arrivals for each warp of a block.
import { legend, namedAxis, plot } from "./charts.js";
import { comparedLaunches, runNames } from "./data.js";
import { brief, figure, html, panel, remark, svg } from "./dom.js";

/** @import { Scene, View } from "./data.js" */

/** @param {Scene} scene @param {string} title @param {string} key */
function warpChart(scene, title, key) {
  const launches = comparedLaunches(scene);
  /** @type {number[][]} */
  const series = launches.map((launch) => launch?.warps.map((/** @type {any} */ warp) => warp[key]) ?? []);
  const count = Math.max(...series.map((values) => values.length));
  const names = Array.from({ length: count }, (_, warp) => String(warp));
  const { chart, x, y } = plot(
    namedAxis("Warp of the block", names),
    { label: title, max: Math.max(1, ...series.flat()), unit: 1 },
    1280,
    230,
  );
  const width = 0.8 / series.length;
  series.forEach((values, run) =>
    values.forEach((value, warp) => {
      const left = warp - 0.4 + run * width;
      chart.append(
        svg(
          "rect",
          {
            class: `series-${run}`,
            x: x(left),
            y: y(value),
            width: x(width) - x(0),
            height: y(0) - y(value),
          },
          svg("title", {}, figure(value)),
        ),
      );
      if (brief(value).length * count * series.length <= 100)
        chart.append(
          svg("text", { x: x(left + width / 2), y: y(value) - 5, "text-anchor": "middle" }, brief(value)),
        );
    }),
  );
  return panel(
    title,
    legend(
      runNames(scene.runs).map((name, run) => [
        `series-${run}`,
        `${name}: ${figure(launches[run]?.[key] ?? 0)} in all`,
      ]),
    ),
    chart,
  );
}

/** @param {Scene} scene @returns {View} */
export function warpsView(scene) {
  if (!scene.launch) return { element: remark("No kernel was launched.") };
  return {
    element: html(
      "div",
      {},
      warpChart(scene, "Warp-ops", "warp_ops"),
      warpChart(scene, "Barrier arrivals", "barrier_arrivals"),
      remark("Each bar is summed over all blocks."),
    ),
  };
}
