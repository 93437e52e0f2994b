// What the page is given, and what every view asks of it.

/**
 * These two are as docs/reports.md describes them.
 * @typedef {Record<string, any>} Launch
 * @typedef {Record<string, any>} Finding
 *
 * One PTX instruction, with its counts in the kernel's first launch.
 * @typedef {[text: string, file: string, line: number, ptxLine: number, kind: string, runs: number, stalls: number, divergent: number, conflicts: number]} Statement
 * @typedef {[slot: number, block: number, warp: number, start: number, cycles: number, reason: number, statement: number]} Span
 * @typedef {[amount: number, warps: number, blocks: number][]} OccupancyCurve
 *
 * @typedef {object} Details a kernel's first launch
 * @property {string} kernel its mangled name
 * @property {number} block the one that `steps` follows
 * @property {number} blocks
 * @property {number} threads
 * @property {number} banks
 * @property {number} bankLanes served at once
 * @property {boolean} isCutShort
 * @property {Statement[]} statements
 * @property {[name: string, start: number, bytes: number][]} arrays in shared memory
 * @property {any[][]} steps see history.js
 * @property {number} sm the one that `spans` follows
 * @property {number} horizon where they were cut short, or 0
 * @property {[key: string, words: string][]} reasons
 * @property {Span[]} spans
 * @property {OccupancyCurve} byRegisters
 * @property {OccupancyCurve} byThreads
 *
 * @typedef {object} Run
 * @property {{target: string, gpu: string, gpu_description: string, cost: string, line_range?: string, launches: Launch[], findings: Finding[], advice: Finding[]}} report with each kernel's launches summed
 * @property {number[]} launchCounts
 * @property {Details[]} details
 * @property {[path: string, lines: string[]][]} sources
 *
 * @typedef {{file: string, line: number}} Place
 *
 * @typedef {object} Scene what a view shows
 * @property {Run[]} runs
 * @property {Run} run
 * @property {Launch | undefined} launch
 * @property {Details | undefined} details
 * @property {Place[]} marks to point out in the source; the first is scrolled to
 * @property {(run: Run, marks: Place[], kernel?: string) => void} showSource
 *
 * @typedef {{element: HTMLElement, start?: () => void, press?: (event: KeyboardEvent) => boolean}} View
 */

/** @param {string} path */
export function fileName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** @param {Run} run @param {string} path */
export function sourceLines(run, path) {
  return run.sources.find(([known]) => known === path)?.[1] ?? [];
}

/** @param {Scene} scene The launch of each run that a comparison sets side by side. */
export function comparedLaunches({ runs, run, launch }) {
  return runs.map((each) =>
    each === run
      ? launch
      : (each.report.launches.find((other) => other.kernel === launch?.kernel) ?? each.report.launches[0]),
  );
}

/** @param {Run[]} runs */
export function runNames(runs) {
  const short = runs.map((run) => fileName(run.report.target));
  return short[0] === short[1] ? runs.map((run, index) => `${"AB"[index]}: ${run.report.target}`) : short;
}

/** @param {Record<string, number> | undefined} stalls */
export function totalStalls(stalls) {
  return Object.values(stalls ?? {}).reduce((sum, cycles) => sum + cycles, 0);
}

export const NO_DETAILS =
  "Nothing was recorded for this kernel: a saved report has no recording, and a run records the first launch of its first eight kernels.";
