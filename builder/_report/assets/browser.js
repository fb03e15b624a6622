// The list. It draws a page of entries at a time, and unpacks an item when it is opened.
const PAGE = 60;

async function unpack(id) {
  const text = atob(byId(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const index = await unpack("index");
const items = new Map();
index.entries.forEach((entry, number) => {
  entry.number = number;
  for (const twins of Map.groupBy(entry.items, (item) => item.unit).values()) {
    for (const item of twins) items.set(item.id, Object.assign(item, { entry, twins, language: entry.language }));
  }
});
const flags = new Flags((id) => items.has(id), markChips);
let found = [];
let current;
// The search while it is being typed, which is one step of the history.
let typed;

function filter(first) {
  found = search(index.entries, flags);
  const at = found.findIndex((matches) => matches.includes(first));
  if (at >= PAGE) found.unshift(...found.splice(at, 1));
  const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
  const defects = new Set(found.flat().map((item) => item.defect)).size;
  byId("found").textContent = `${counted(found.flat().length, "item")} about ${counted(defects, "defect")}`;
  byId("list").replaceChildren();
  byId("list").scrollTop = 0;
  drawMore();
}

// An entry, with a button for each task; twins are chosen in the item's pane.
function row(matches) {
  const { entry } = matches[0];
  const chips = [...Map.groupBy(matches, taskName)].map(([name, [item]]) =>
    element("button", { type: "button", item }, name),
  );
  const onclick = ({ target, detail }) => {
    choose(target.item ?? matches[0]);
    if (!detail) byId("item").focus();
  };
  return element(
    "li",
    { onclick },
    element("b", {}, entry.title),
    element("span", { className: "quiet" }, entry.subtitle),
    element("span", { className: "chips" }, chips),
  );
}

function drawMore() {
  const drawn = byId("list").childElementCount;
  byId("list").append(...found.slice(drawn, drawn + PAGE).map(row));
  markChips();
}

// The list is one stop of the Tab key, and the arrows move within it.
function markChips() {
  const chips = [...byId("list").querySelectorAll("button")];
  for (const chip of chips) {
    const sameTask = ofSameTask(chip.item);
    chip.ariaPressed = sameTask.includes(current);
    chip.classList.toggle("flagged", sameTask.some(({ id }) => flags.has(id)));
  }
  const stop = chips.find((chip) => chip.ariaPressed === "true") ?? chips[0];
  for (const chip of chips) chip.tabIndex = chip === stop ? 0 : -1;
  markFlags(current, flags);
}

function moveInList(event) {
  const { key, target } = event;
  const line = target.closest("li");
  if (!line) return;
  if (key === "ArrowDown" && !line.nextElementSibling) drawMore();
  const next = {
    ArrowDown: line.nextElementSibling?.querySelector("button"),
    ArrowUp: line.previousElementSibling?.querySelector("button"),
    ArrowRight: target.nextElementSibling,
    ArrowLeft: target.previousElementSibling,
  }[key];
  if (!next || event.altKey) return;
  event.preventDefault();
  next.focus();
  choose(next.item, true);
}

async function open(item, notice = "No item matches.") {
  current = item;
  markChips();
  if (!item) return byId("item").replaceChildren(element("p", { className: "note" }, notice));
  const { number, language } = item.entry;
  const part = await unpack(`part${Math.floor(number / index.entriesPerPart)}`);
  if (item !== current) return;
  const highlight = highlighter(index.languages[language] ?? { keywords: [], comments: [] });
  showItem(item, part, { models: index.models, highlight, flags, choose });
}

function choose(item, isSameStep = false) {
  typed = undefined;
  writeAddress(item, isSameStep);
  open(item);
}

function applyFilters({ target }) {
  const text = target.id === "search" ? target.value : undefined;
  const isSameStep = Boolean(text && typed && (text.startsWith(typed) || typed.startsWith(text)));
  filter();
  choose(found[0]?.[0], isSameStep);
  typed = text;
}

function absence(id) {
  if (!Object.hasOwn(index.withdrawn, id)) return `No item on this page has the id ${id}.`;
  return `Item ${id} was withdrawn by errata. ${index.withdrawn[id]}`;
}

function followAddress() {
  const id = readAddress();
  typed = undefined;
  filter(items.get(id));
  if (id === undefined) open(found[0]?.[0]);
  else open(items.get(id), absence(id));
  if (location.hash.startsWith("#item")) byId("items").scrollIntoView();
}

for (const name of FACETS) {
  const values = [...new Set([...items.values()].map((item) => item[name]))].sort();
  byId(name).append(...values.map((value) => element("option", { value }, value)));
  byId(name).hidden = values.length < 2;
}
for (const link of document.querySelectorAll("nav a")) {
  link.onclick = (event) => {
    event.preventDefault();
    document.querySelector(link.hash).scrollIntoView();
  };
}
document.querySelector(".filters").oninput = applyFilters;
byId("search").onchange = () => (typed = undefined);
byId("list").onkeydown = moveInList;
byId("list").onscroll = ({ target }) => {
  if (target.scrollTop + 2 * target.clientHeight > target.scrollHeight) drawMore();
};
window.onhashchange = followAddress;
followAddress();
