// What the machine allows: occupancy with its cliffs, and the roofline.
import { curve, dot, plot } from "./charts.js";
import { figure, html, panel, percentage, remark } from "./dom.js";

/** @import { Launch, OccupancyCurve, Scene, View } from "./data.js" */

/** @param {string} label @param {OccupancyCurve} points @param {number} own @param {Launch} launch @param {number} unit */
function occupancyPanel(label, points, own, launch, unit) {
  const most = launch.occupancy.max_warps_per_sm;
  const { chart, x, y } = plot(
    { label, max: Math.max(own, points[points.length - 1][0]), unit },
    { label: "Warps per SM", max: most, unit: 1 },
    620,
    270,
  );
  chart.append(
    curve(
      points.flatMap(([amount, warps], index) => [
        [x(amount), y(points[Math.max(index - 1, 0)][1])],
        [x(amount), y(warps)],
      ]),
    ),
  );
  const { warps_per_sm: warps, blocks_per_sm: blocks } = launch.occupancy;
  chart.append(dot(x(own), y(warps), "series-1", "This launch", 8));
  const below = points.filter(([amount, , more]) => amount < own && more > blocks).pop();
  const above = points.find(([amount, , fewer]) => amount > own && fewer < blocks);
  return panel(
    `Occupancy against ${label.toLowerCase()}`,
    chart,
    remark(
      `The dot is this launch: at ${own}, an SM holds ${blocks} blocks, or ${percentage(warps / most)} of its warps.`,
      below && ` At ${below[0]} it would hold ${below[2]}.`,
      above && ` The next cliff is at ${above[0]}, down to ${above[2]}.`,
    ),
  );
}

/** @param {Launch} launch */
function rooflinePanel(launch) {
  const { peak_gflops: peak, peak_gigabytes_per_second: bandwidth, gflops } = launch;
  if (!gflops)
    return panel(
      "Roofline",
      remark(
        peak
          ? "This kernel does no floating-point arithmetic, so it has no place on the roofline."
          : "The roofline needs a timed run.",
      ),
    );
  const ridge = peak / bandwidth;
  const intensity = Math.min(gflops / launch.gigabytes_per_second, 1000 * ridge);
  const [min, max] = [Math.min(intensity / 4, ridge / 50), Math.max(intensity * 4, ridge * 20)];
  const { chart, x, y } = plot(
    { label: "Float operations for each byte of DRAM traffic", min, max, isLog: true },
    { label: "GFLOPS", min: Math.min(min * bandwidth, gflops / 2), max: 1.5 * peak, isLog: true },
    620,
    270,
  );
  chart.append(
    curve([
      [x(min), y(min * bandwidth)],
      [x(ridge), y(peak)],
      [x(max), y(peak)],
    ]),
    dot(x(intensity), y(gflops), "series-1", "This kernel", 8),
  );
  const roof = Math.min(peak, intensity * bandwidth);
  return panel(
    "Roofline",
    chart,
    remark(
      `The dot is this kernel: ${figure(gflops)} GFLOPS, or ${percentage(gflops / roof)} of the ${figure(roof)} that ${intensity < ridge ? "memory bandwidth allows" : "the arithmetic units allow"}.`,
    ),
  );
}

/** @param {Scene} scene @returns {View} */
export function limitsView({ launch, details }) {
  if (!launch) return { element: remark("No kernel was launched.") };
  return {
    element: html(
      "div",
      { class: "columns" },
      details &&
        occupancyPanel("Registers per thread", details.byRegisters, launch.registers_per_thread, launch, 1),
      details && occupancyPanel("Threads per block", details.byThreads, details.threads, launch, 32),
      rooflinePanel(launch),
    ),
  };
}
