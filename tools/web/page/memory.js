// The stepper's two views of memory: where an access's lanes go, and what shared memory holds.
import { html, remark, svg } from "./dom.js";

/** @import { Details } from "./data.js" */
/** @import { Access, Step } from "./history.js" */

const CELL = 20;
const WORDS_A_ROW = 8;
const ROWS_SHOWN = 128;

/** @param {Access} access @param {Details} details The boxes that lanes go to, and each lane's. */
function targetsOf(access, details) {
  if (access.space === "shared") {
    const bankOf = (/** @type {number} */ address) => Math.floor(address / 4) % details.banks;
    /** @type {Map<string, Set<number>>} */
    const wanted = new Map();
    const group = Math.min(details.bankLanes, (4 * details.banks) / Math.max(access.bytes, 4));
    const keyOf = (/** @type {[number, number]} */ [lane, address]) =>
      `${Math.floor(lane / group)} ${bankOf(address)}`;
    for (const each of access.lanes)
      wanted.set(keyOf(each), (wanted.get(keyOf(each)) ?? new Set()).add(each[1] >> 2));
    return {
      labels: Array.from({ length: details.banks }, (_, bank) => String(bank)),
      links: access.lanes.map((each) => ({
        lane: each[0],
        target: bankOf(each[1]),
        isBad: access.cost[1] > 0 && (wanted.get(keyOf(each))?.size ?? 0) > 1,
      })),
    };
  }
  const sectors = [...new Set(access.lanes.map(([, address]) => Math.floor(address / 32)))].sort(
    (a, b) => a - b,
  );
  const isBad = access.cost[1] >= 2 * Math.ceil((access.lanes.length * access.bytes) / 32);
  return {
    labels: sectors.map((sector) => (sectors.length <= 8 ? `+${32 * (sector - sectors[0])}` : "")),
    links: access.lanes.map(([lane, address]) => ({
      lane,
      target: sectors.indexOf(Math.floor(address / 32)),
      isBad,
    })),
  };
}

/** @param {number} count @param {string} one @param {string} many */
function counted(count, one, many = `${one}s`) {
  return `${count} ${count === 1 ? one : many}`;
}

/** @param {Access | undefined} access @param {Details} details */
export function accessMap(access, details) {
  if (!access) return [remark("This instruction uses no memory. Press M for the next that does.")];
  const what = `${counted(access.lanes.length, "lane")} ${access.lanes.length === 1 ? access.verb : access.verb.slice(0, -1)} ${counted(access.bytes, "byte")} of ${access.space} memory`;
  if (access.space !== "shared" && access.space !== "global") return [html("p", {}, `${what}.`)];
  const { labels, links } = targetsOf(access, details);
  const width = (32 * CELL) / labels.length;
  const map = svg("svg", {
    class: "chart access",
    viewBox: `0 0 ${32 * CELL} 104`,
    role: "img",
    "aria-label": "Each lane, joined to where it goes",
  });
  /** @param {number} x @param {number} y @param {number} size @param {string} label @param {boolean} isUsed */
  const box = (x, y, size, label, isUsed) =>
    map.append(
      svg("rect", { class: isUsed ? "used" : "unused", x: x + 1, y, width: size - 2, height: CELL }),
      svg("text", { x: x + size / 2, y: y + 14, "text-anchor": "middle" }, label),
    );
  for (let lane = 0; lane < 32; lane++)
    box(
      lane * CELL,
      1,
      CELL,
      String(lane),
      links.some((link) => link.lane === lane),
    );
  labels.forEach((label, target) =>
    box(
      target * width,
      83,
      width,
      label,
      links.some((link) => link.target === target),
    ),
  );
  for (const { lane, target, isBad } of links)
    map.append(
      svg("line", {
        class: isBad ? "bad" : "good",
        x1: (lane + 0.5) * CELL,
        y1: 21,
        x2: (target + 0.5) * width,
        y2: 83,
      }),
    );
  const [first, second] = access.cost;
  const cost =
    access.space === "shared"
      ? `${counted(first, "pass", "passes")}, ${counted(second, "conflict")}`
      : `${counted(first, "transaction")}, ${counted(second, "sector")}`;
  return [
    html(
      "p",
      {},
      `${what}: `,
      html("strong", {}, cost),
      `. Lanes are above, ${access.space === "shared" ? "banks" : "32-byte segments"} below.`,
    ),
    map,
  ];
}

/** Small integers are no sensible floats, so the bits tell which a word is. @param {number} bits */
function wordText(bits) {
  const [real] = new Float32Array(Uint32Array.of(bits).buffer);
  return Math.abs(real) > 1e-9 && Math.abs(real) < 1e9
    ? String(Number(real.toPrecision(4)))
    : String(bits | 0);
}

/** @param {Details} details @param {Map<number, number>} words @param {Step} step */
export function sharedMemory(details, words, step) {
  const changed = new Set(step.wrote?.map(([word]) => word));
  const touched = new Set(
    step.access?.space === "shared" ? step.access.lanes.map(([, address]) => address >> 2) : [],
  );
  const [focus = 0] = [...changed, ...touched];
  return details.arrays.flatMap(([name, start, bytes]) => {
    const [first, count] = [start >> 2, Math.ceil(bytes / 4)];
    const rows = Math.ceil(count / WORDS_A_ROW);
    const top = Math.max(
      Math.min(Math.floor((focus - first) / WORDS_A_ROW) - ROWS_SHOWN / 4, rows - ROWS_SHOWN),
      0,
    );
    return Array.from({ length: Math.min(rows, ROWS_SHOWN) }, (_, row) => {
      const index = (top + row) * WORDS_A_ROW;
      const cells = Array.from({ length: Math.min(WORDS_A_ROW, count - index) }, (_, column) => {
        const word = first + index + column;
        return html(
          "td",
          { class: changed.has(word) ? "changed" : touched.has(word) && "touched" },
          wordText(words.get(word) ?? 0),
        );
      });
      return html("tr", {}, html("th", {}, `${name}[${index}]`), cells);
    });
  });
}
