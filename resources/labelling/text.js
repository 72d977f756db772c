// Showing text. It only ever becomes text nodes, so no answer can add markup, a link or a script.

const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];

// All that this page holds, as reports/labelling_page.py wrote it.
const page = JSON.parse(byId("data").textContent);

function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

// Builds a part of the tree from reports/page_text.py.
function built(part) {
  if (typeof part === "string") return document.createTextNode(part);
  const element = document.createElement(part.tag);
  if (part.style) element.className = part.style;
  if (part.dir) element.dir = part.dir;
  for (const inner of part.holds) element.append(built(inner));
  return part.tag === "table" ? inScrollingBox(element) : element;
}

function inScrollingBox(table) {
  const box = built({ tag: "div", style: "wide", dir: table.dir, holds: [] });
  box.tabIndex = 0;
  box.setAttribute("role", "group");
  box.setAttribute("aria-label", "Table");
  box.append(table);
  return box;
}

function showText(place, text, { isRaw = false, ifEmpty = "(Empty)" } = {}) {
  let parts = text.formatted ?? [{ tag: "p", dir: text.dir, holds: [text.raw] }];
  if (isRaw) parts = [{ tag: "p", style: "raw", dir: text.dir, holds: [text.raw] }];
  if (!text.raw.trim()) parts = [{ tag: "p", style: "empty", holds: [ifEmpty] }];
  place.replaceChildren();
  for (const part of parts) place.append(built(part));
}
