// The settings that have a control of their own. Each is one of the command's options, or some machine fields.

/**
 * @typedef {object} Control
 * @property {string} key among a project's settings: an option's name, unless it has `fields`
 * @property {string} label
 * @property {string} hint
 * @property {string[]} [fields] of the machine, which it sets alike; the first gives its usual value
 * @property {number[]} [stops] of its slider, and what a sweep tries
 * @property {string[]} [choices]
 * @property {string} [usual] an option's default
 * @property {boolean} [repeats] it has a value on each line
 */

/** @param {number} least @param {number} most */
function doublings(least, most) {
  return Array.from({ length: Math.log2(most / least) + 1 }, (_, index) => least * 2 ** index);
}

/** @param {string} key @param {string} label @param {string} hint @param {number[]} stops @returns {Control} */
function field(key, label, hint, stops) {
  return { key, label, hint, stops, fields: [key] };
}

const ARITHMETIC = "float_fma float_add float_mul int_add int_mul24 logic compare move".split(" ");

/** @type {Control[]} */
export const LAUNCH_CONTROLS = [
  { key: "kernel", label: "Kernel", hint: "Its name, if the code has several" },
  { key: "grid", label: "Blocks", hint: "The grid: 4, or 4,4", usual: "1", stops: doublings(1, 64) },
  { key: "block", label: "Threads per block", hint: "256, or 16,16", stops: doublings(32, 512) },
  {
    key: "arg",
    label: "Arguments",
    hint: "One to a line: a number (i32:7), or a buffer (f32[64], f32[64]=1, u32[64]=iota, i32[3]=4,5,6)",
    repeats: true,
  },
  { key: "print", label: "Print", hint: "A buffer to show, counted from 0", repeats: true },
  { key: "expect", label: "Expect", hint: "What a buffer must hold: 0=1,2,3", repeats: true },
  { key: "shared", label: "Shared bytes", hint: "Dynamic shared memory per block", usual: "0" },
  {
    key: "registers",
    label: "Registers per thread",
    hint: "Left empty, they are estimated",
    stops: [8, 10, 11, 12, 16, 17, 20, 24, 32],
  },
];

/** @type {Control[]} */
export const KNOBS = [
  field("sm.count", "SMs", "Streaming multiprocessors", doublings(1, 128)),
  field("sm.scalar_processors", "SPs", "Arithmetic lanes per SM", doublings(1, 256)),
  field("sm.special_function_units", "SFUs", "Lanes per SM for roots and sines", doublings(1, 32)),
  field("sm.registers", "Registers", "The size of an SM's register file", doublings(2048, 131072)),
  field(
    "sm.threads",
    "Thread contexts",
    "The most threads that an SM holds",
    [128, 256, 512, 768, 1024, 1536, 2048],
  ),
  field("sm.blocks", "Block slots", "The most blocks that an SM holds", doublings(1, 32)),
  {
    key: "sm.policy",
    label: "Scheduling policy",
    hint: "How a scheduler picks among ready warps",
    fields: ["sm.policy"],
    choices: ["round-robin", "greedy-then-oldest", "two-level", "oldest-block"],
  },
  {
    key: "arithmetic-latency",
    label: "Arithmetic latency",
    hint: "Cycles until a sum, product or comparison is ready",
    fields: ARITHMETIC.map((operation) => `operations.${operation}.latency`),
    stops: [1, 4, 8, 16, 24, 32, 48, 64],
  },
  field(
    "operations.shared.latency",
    "Shared latency",
    "Cycles for a load from shared memory",
    [4, 12, 24, 36, 48, 72, 96],
  ),
  field(
    "memory.latency",
    "Memory latency",
    "Cycles for a load from DRAM",
    [50, 100, 200, 440, 800, 1200, 1600],
  ),
  {
    key: "barriers",
    label: "Barrier rule",
    hint: "A relaxed barrier waits only for the warps that can reach it",
    choices: ["hardware", "relaxed"],
    usual: "hardware",
  },
];

export const CONTROLS = [...LAUNCH_CONTROLS, ...KNOBS];

/** What a control is until it is set. @param {Control} control @param {any} machine nested as in its file */
export function usualValue({ fields, usual }, machine) {
  return String((fields ? fields[0].split(".").reduce((part, key) => part?.[key], machine) : usual) ?? "");
}
