// Building elements. Text only ever goes in as text, so nothing in a report can become markup.

/** @typedef {Node | string | number | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => void)>} Attributes */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes functions are listeners, by the event's name
 * @param {(Child | Child[])[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false && value !== undefined) element.setAttribute(name, String(value));
  }
  for (const child of children.flat()) {
    if (child instanceof Node) element.append(child);
    else if (child || child === 0) element.append(String(child));
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
export function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {...(Child | Child[])} children
 */
export function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {string} title @param {...(Child | Child[])} children */
export function panel(title, ...children) {
  return html("section", { class: "panel" }, html("h2", {}, title), ...children);
}

/** @param {...(Child | Child[])} children */
export function remark(...children) {
  return html("p", { class: "remark" }, ...children);
}

/** @param {string} label @param {() => void} click @param {string} [title] */
export function button(label, click, title) {
  return html("button", { type: "button", click, title }, label);
}

/** @param {string} label @param {string[]} names @param {number} chosen @param {(index: number) => void} choose */
export function chooser(label, names, chosen, choose) {
  const options = names.map((name, index) => html("option", { selected: index === chosen }, name));
  const select = html("select", { change: () => choose(select.selectedIndex) }, options);
  return html("label", {}, label, " ", select);
}

/** @param {Child[]} headings @param {Child[][]} rows */
export function table(headings, rows) {
  const head = html(
    "tr",
    {},
    headings.map((heading) => html("th", {}, heading)),
  );
  const body = rows.map((row) =>
    html(
      "tr",
      {},
      row.map((cell) => html("td", {}, cell)),
    ),
  );
  return html("table", { class: "figures" }, html("thead", {}, head), html("tbody", {}, body));
}

/** Scrolls a row to the middle of its pane, and leaves the page where it is. @param {Element | null | undefined} row */
export function reveal(row) {
  const pane = row?.closest(".pane");
  if (!row || !pane) return;
  const outer = pane.getBoundingClientRect();
  const inner = row.getBoundingClientRect();
  if (inner.top < outer.top + 40 || inner.bottom > outer.bottom - 40) {
    pane.scrollTop += inner.top - outer.top - outer.height / 2;
  }
}

/** @param {number} value */
export function figure(value) {
  if (value !== 0 && Math.abs(value) < 0.01) return value.toExponential(1);
  return value.toLocaleString("en", { maximumFractionDigits: Math.abs(value) < 100 ? 2 : 0 });
}

/** @param {number} value */
export function brief(value) {
  return Math.abs(value) < 1e4
    ? figure(value)
    : value.toLocaleString("en", { notation: "compact", maximumSignificantDigits: 3 });
}

/** @param {number} share */
export function percentage(share) {
  return `${Math.round(100 * share)}%`;
}

export function themeButton() {
  return button("Light / dark", () => {
    const root = document.documentElement;
    const isDark = root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = isDark ? "light" : "dark";
    dispatchEvent(new Event("resize"));
  });
}

/** @returns {any} */
export function embeddedData() {
  return JSON.parse(document.getElementById("data")?.textContent ?? "null");
}
