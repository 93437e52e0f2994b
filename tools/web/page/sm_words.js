// The SM's state in words: names, why a warp waits, and the sentence that says what a cycle did.
import { html } from "./dom.js";
import { counted, figure, grouped } from "./figures.js";
import { lanesOf } from "./history.js";
import { barrierName } from "./lanes.js";
import { issuedBy, useAt } from "./sm_history.js";

/** @import { Issue, Moment, Pending, SmBlock, SmHistory, SmWarp, Unit, WarpMoment } from "./sm_history.js" */

/** @type {Record<string, string>} */
const UNIT_NAMES = {
  sp: "SP",
  integer: "INT",
  multiplier: "IMUL",
  double: "FP64",
  sfu: "SFU",
  tensor: "tensor",
  load_store: "LD/ST",
};

/** @type {Record<string, string>} */
export const LEVEL_NAMES = {
  shared: "Shared",
  constant: "Constant",
  cluster: "Other SMs",
  l1: "L1",
  l2: "L2",
  dram: "DRAM",
};

/** For a warp's row, where there is no result to name. @type {Record<string, string>} */
const BRIEF_REASONS = {
  issue: "issues",
  not_selected: "ready",
  unit_busy: "unit is busy",
  memory_busy: "queue is full",
  arithmetic: "stalled",
  shared: "shared memory",
  barrier: "at a barrier",
  branch: "after a branch",
  fetch: "fetching",
  sleep: "asleep",
  copy_engine: "bulk copy",
  cluster: "other SMs",
};

const OPERAND_WAITS = ["arithmetic", "shared", "memory", "memory_busy", "cluster"];
/** Such a warp has its operands. */
export const READY_REASONS = ["issue", "not_selected", "unit_busy"];

/** "8 SPs" or "16 INT" @param {Unit} unit */
export function unitLabel([, key, lanes]) {
  const name = UNIT_NAMES[key];
  return `${figure(lanes)} ${name}${["sp", "sfu"].includes(key) && lanes !== 1 ? "s" : ""}`;
}

/** "8 SPs" or "16 INT lanes" @param {SmHistory} history @param {number} number */
function unitPhrase({ machine }, number) {
  const unit = /** @type {Unit} */ (machine.units.find(([each]) => each === number));
  return unitLabel(unit) + (["sp", "sfu"].includes(unit[1]) ? "" : " lanes");
}

/** A block's number can be long, so it goes by a letter for its place in the SM: A to Z, then AA.
 * @param {number} place @returns {string} */
function placeLetters(place) {
  return (
    (place >= 26 ? placeLetters(Math.floor(place / 26) - 1) : "") + String.fromCharCode(65 + (place % 26))
  );
}

/** @param {SmHistory} history @param {SmBlock} block */
export function blockLabel({ details }, { index, place }) {
  return details.blocks > 1 ? placeLetters(place) : String(index);
}

/** "C5"; or "w5", in a launch of one block. @param {SmHistory} history @param {SmWarp} warp */
export function warpLabel({ details }, { index, block }) {
  return `${details.blocks > 1 ? placeLetters(block.place) : "w"}${index}`;
}

/** @param {SmHistory} history @param {SmWarp} warp */
export function warpName(history, warp) {
  return `warp ${history.details.blocks > 1 ? warpLabel(history, warp) : warp.index}`;
}

/** @param {SmHistory} history @param {SmWarp} warp */
export function fullWarpName({ details }, { index, block }) {
  return `warp ${index}${details.blocks > 1 ? ` of block ${block.index}` : ""}`;
}

/** @param {SmHistory} history @param {Issue} issue */
export function instructionOf({ details }, { statement, isSpill }) {
  const text = details.statements[statement][0].replace(/\s+/g, " ");
  return isSpill ? `spill for ${text}` : text;
}

/** @param {SmHistory} history @param {Issue} issue */
export function opcodeOf(history, issue) {
  return (
    instructionOf(history, issue)
      .split(" ")
      .find((word) => !word.startsWith("@")) ?? ""
  );
}

/** "ld.shared" for ld.shared.f32, where there is little room. @param {string} opcode */
export function opcodeStem(opcode) {
  return /^\w*(\.(shared|global|local|const|param|sync|arrive)\b)?/i.exec(opcode)?.[0] ?? opcode;
}

/** A register, or one of SASS's six scoreboards. @param {SmHistory} history @param {Pending} pending */
export function pendingName(history, { issue, slots }) {
  if (history.isSass) return `SB${slots[0]}`;
  return (!issue.isSpill && issue.resultName) || "a result";
}

/** The entry of its scoreboard that a warp is waiting for. @param {WarpMoment} state */
function blockerOf({ reason, until, pending }) {
  return OPERAND_WAITS.includes(reason)
    ? pending.find((entry) => entry.isNeeded && entry.until === until)
    : undefined;
}

/** @param {SmHistory} history @param {WarpMoment} state */
export function briefReason(history, state) {
  const blocker = blockerOf(state);
  if (blocker) return `needs ${pendingName(history, blocker)}`;
  return BRIEF_REASONS[state.reason] ?? state.reason;
}

/** @param {SmHistory} history @param {string} reason */
export function reasonWords({ details }, reason) {
  return details.reasons.find(([key]) => key === reason)?.[1] ?? reason;
}

/** @param {string} text */
function capitalised(text) {
  return text[0].toUpperCase() + text.slice(1);
}

/** @param {SmHistory} history @param {WarpMoment} state @param {number} cycle */
export function warpSentence(history, state, cycle) {
  const { warp, reason, until } = state;
  const name = capitalised(fullWarpName(history, warp));
  if (reason === "finished") return `${name} has finished`;
  if (reason === "issue") return `${name} issues`;
  const blocker = blockerOf(state);
  const what = blocker
    ? `waiting for ${pendingName(history, blocker)} from ${opcodeOf(history, blocker.issue)}`
    : reason === "barrier" && state.issue?.meeting
      ? `waiting at ${barrierName(state.issue.meeting.barrier)}`
      : reasonWords(history, reason);
  return `${name} is ${what}${until < Infinity ? ` for ${counted(until - cycle, "more cycle")}` : ""}`;
}

/** @param {string[]} items */
function listed(items) {
  return new Intl.ListFormat("en-GB").format(items);
}

/** The commonest first. @param {WarpMoment[]} warps @returns {[reason: string, count: number][]} */
export function reasonCounts(warps) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const { reason } of warps)
    if (reason !== "finished") counts.set(reason, (counts.get(reason) ?? 0) + 1);
  return [...counts].sort((a, b) => b[1] - a[1]);
}

/** @param {SmHistory} history @param {Moment} moment @param {Issue} issue */
function whyChosen(history, { warps }, issue) {
  const rivals = warps.filter(
    ({ warp, reason }) =>
      warp !== issue.warp && warp.scheduler === issue.scheduler && READY_REASONS.includes(reason),
  );
  if (!rivals.length) return "its only ready warp";
  const among = `of ${rivals.length + 1} ready warps`;
  const { policy } = history.machine;
  if (policy === "round-robin") return `the next in turn ${among}`;
  if (policy === "two-level") return `the first in two-level order ${among}`;
  let before = history.issues.indexOf(issue) - 1;
  while (before >= 0 && history.issues[before].scheduler !== issue.scheduler) before--;
  return history.issues[before]?.warp === issue.warp
    ? "which issued last and is ready again"
    : `the first in ${policy} order ${among}`;
}

/** @param {Issue} issue @param {NonNullable<Issue["access"]>} access */
function accessEffect({ cycle, done }, { level, transactions, conflicts }) {
  const time = counted(done - cycle, "cycle");
  if (level === "shared")
    return conflicts
      ? `bank conflicts make it ${transactions} passes through shared memory, which take ${time}`
      : `shared memory takes ${time}`;
  if (level === "constant") return `the constant cache takes ${time}`;
  return `it makes ${counted(transactions, "transaction")}, which ${LEVEL_NAMES[level]} will serve within ${time}`;
}

/** @param {SmHistory} history @param {Moment} moment @param {Issue} issue */
function effectOf(history, moment, issue) {
  const { access, uses, warp } = issue;
  const barrier = moment.barriers.find(({ meeting }) => meeting.arrivals.includes(issue));
  if (barrier)
    return `${barrierName(barrier.meeting.barrier)} now has ${barrier.arrived} of its ${counted(barrier.expected, "warp")}`;
  if (issue.diverges)
    return "its lanes disagree, so it diverges, and the SIMT stack holds one side for later";
  if (access) return accessEffect(issue, access);
  if (issue === warp.issues.at(-1) && warp.end <= Math.min(issue.schedulerFree, history.last))
    return "that ends the warp";
  const active = lanesOf(issue.lanes).length;
  const lanes = active < 32 ? ` with ${active} of its 32 lanes active` : "";
  const work = uses.length
    ? `it takes the ${unitPhrase(history, uses[0].unit)} for ${counted(uses[0].cycles, "cycle")}${lanes}`
    : "it needs no execution unit";
  const latency = counted(issue.done - issue.cycle, "cycle");
  return issue.results.length ? `${work}, and its result is ready in ${latency}` : work;
}

/** @param {SmHistory} history @param {Moment} moment @param {SmWarp | undefined} followed @returns {(Node | string)[]} */
function issueClause(history, moment, followed) {
  const { schedulers } = history.machine;
  const issue = moment.issued.find(({ warp }) => warp === followed) ?? moment.issued[0];
  const busy = new Set(moment.issued.map(({ scheduler }) => scheduler)).size;
  const who =
    schedulers === 1
      ? "the scheduler"
      : `${busy > 1 ? `${busy} of ${schedulers} schedulers issue, and ` : ""}scheduler ${issue.scheduler}`;
  return [
    `${who} issues `,
    html("code", {}, opcodeOf(history, issue)),
    ` for ${warpName(history, issue.warp)}, ${whyChosen(history, moment, issue)}; ${effectOf(history, moment, issue)}`,
  ];
}

/** @param {SmHistory} history @param {Moment} moment */
function whyIdle(history, { cycle, warps, inFlight, next, barriers }) {
  const live = warps.filter(({ reason }) => reason !== "finished");
  if (!live.length) {
    if (next) return "the SM is waiting for its next block";
    if (history.isStopped) return "the launch was stopped; the summary says why";
    return inFlight.some(({ access }) => access)
      ? "every warp has ended, but writes are still on their way"
      : "every warp has ended";
  }
  const ready = live.filter(({ reason }) => READY_REASONS.includes(reason) && reason !== "issue");
  const blocked = ready.flatMap(({ warp, issue }) => {
    const own = inFlight.filter(({ scheduler }) => scheduler === warp.scheduler);
    return (issue?.uses.length && useAt(own, issue.uses[0].unit, cycle)) || [];
  });
  if (blocked.length) {
    const [{ unit, issue, start, cycles }] = blocked;
    const waiting = blocked.filter((use) => use.issue === issue).length;
    return `${warpName(history, issue.warp)} is in cycle ${Math.floor(cycle - start) + 1} of its ${grouped(Math.ceil(cycles))} in the ${unitPhrase(history, unit)}, which ${counted(waiting, "ready warp needs", "ready warps need")} next`;
  }
  const holder = inFlight.find(({ schedulerFree }) => schedulerFree > cycle);
  if (holder)
    return `the scheduler needs ${counted(holder.schedulerFree - holder.cycle, "cycle")} for the ${opcodeOf(history, holder)} of ${warpName(history, holder.warp)}`;
  const meeting = barriers.find(
    ({ arrived, expected }) => arrived === expected && arrived === live.length,
  )?.meeting;
  if (meeting && meeting.end < Infinity)
    return `every warp has reached ${barrierName(meeting.barrier)}, which lets them go in ${counted(meeting.end - cycle, "cycle")}`;
  const counts = reasonCounts(live).map(
    ([reason, count]) => `${count} ${count > 1 ? "are" : "is"} ${reasonWords(history, reason)}`,
  );
  const later =
    next && next.cycle <= history.last
      ? `; the next issue is in ${counted(next.cycle - cycle, "cycle")}`
      : "";
  return `no warp can go on: ${listed(counts.slice(0, 3))}${later}`;
}

/** What else begins or ends in this cycle. @param {SmHistory} history @param {Moment} moment */
function newsOf(history, { cycle, blocks }) {
  const nameOf = (/** @type {SmBlock} */ block) =>
    `block ${block.index}${history.details.blocks > 1 ? ` (${blockLabel(history, block)})` : ""}`;
  const started = blocks.filter(({ start }) => start === cycle);
  if (started.length)
    return started.length > 1 ? `${started.length} blocks start` : `${nameOf(started[0])} starts`;
  const meeting = history.meetings.find(({ end }) => end === cycle);
  if (meeting) return `${barrierName(meeting.barrier)} of ${nameOf(meeting.block)} lets its warps go`;
  const ended = history.blocks.find(({ end }) => end === cycle);
  if (ended) return `${nameOf(ended)} ends`;
  const earlier = history.issues.slice(0, issuedBy(history.issues, cycle));
  const reply = earlier.find(
    ({ access, done, results }) => done === cycle && results.length && access?.level === "dram",
  );
  return reply && `data comes from DRAM for ${warpName(history, reply.warp)}`;
}

/** @param {SmHistory} history @param {Moment} moment @param {SmWarp | undefined} followed @returns {(Node | string)[]} */
export function cycleSentence(history, moment, followed) {
  const news = newsOf(history, moment);
  const [first, ...rest] = moment.issued.length
    ? issueClause(history, moment, followed)
    : [`nothing new issues, because ${whyIdle(history, moment)}`];
  return [capitalised(`${news ? `${news}; ` : ""}${first}`), ...rest, "."];
}
