// The searchable list. It draws a page of defects at a time, and unpacks an item when it is opened.
const PAGE = 60;

async function unpack(id) {
  const text = atob(byId(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const index = await unpack("index");
const items = new Map();
index.defects.forEach((defect, number) => {
  const { group, repo, commit, path, symbol, language, kind, date, words } = defect;
  defect.number = number;
  defect.text = `${[group, repo, commit, path, symbol, language, kind, date].join(" ").toLowerCase()} ${words}`;
  for (const item of defect.items) items.set(item.id, Object.assign(item, { defect, language, kind }));
});
const flags = new Flags((id) => items.has(id));
const facets = ["task", "language", "kind", "tier"];
let found = [];
let current;

function search() {
  const terms = byId("search").value.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
  const wanted = facets.map((name) => [name, byId(name).value]).filter(([, value]) => value);
  const show = byId("show").value;
  const fits = (item) =>
    wanted.every(([name, value]) => item[name] === value) &&
    (!show || (show === "flagged" ? flags.get(item.id) !== undefined : item.mark === show));
  found = index.defects
    .map((defect) => {
      const unmet = terms.filter((term) => !defect.text.includes(term));
      return defect.items.filter((item) => unmet.every((term) => item.id.startsWith(term)) && fits(item));
    })
    .filter((matches) => matches.length);
  const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
  byId("found").textContent = `${counted(found.flat().length, "item")} about ${counted(found.length, "defect")}`;
  byId("list").replaceChildren();
  byId("list").scrollTop = 0;
  drawMore();
}

// A defect, with a button for each task; twins are chosen in the item's pane.
function row(matches) {
  const { defect } = matches[0];
  const chips = new Map();
  for (const item of matches) {
    const name = item.tier === "standard" ? item.task : `${item.task} (${item.tier})`;
    if (!chips.has(name)) chips.set(name, element("button", { type: "button", item }, name));
  }
  return element(
    "li",
    { onclick: ({ target }) => open(target.item ?? matches[0]) },
    element("b", {}, defect.symbol),
    element("span", { className: "quiet" }, `${defect.date} · ${defect.path}`),
    element("span", { className: "chips" }, [...chips.values()]),
  );
}

function drawMore() {
  const drawn = byId("list").childElementCount;
  byId("list").append(...found.slice(drawn, drawn + PAGE).map(row));
  markChips();
}

function markChips() {
  for (const chip of byId("list").querySelectorAll("button")) {
    const { defect, task, tier } = chip.item;
    const twins = defect.items.filter((item) => item.task === task && item.tier === tier);
    chip.ariaPressed = twins.includes(current);
    chip.classList.toggle("flagged", twins.some((item) => flags.get(item.id) !== undefined));
  }
}

async function open(item) {
  current = item;
  markChips();
  if (!item) return byId("item").replaceChildren(element("p", { className: "note" }, "No item matches."));
  const { number, language } = item.defect;
  const part = await unpack(`part${Math.floor(number / index.defectsPerPart)}`);
  if (item !== current) return;
  const highlight = highlighter(index.languages[language] ?? { keywords: [], comments: [] });
  const view = { models: index.models, highlight, flags, open, changed: markChips };
  showItem(item, part[number % index.defectsPerPart], view);
}

function refresh() {
  search();
  open(found[0]?.[0]);
}

function showOnly(id, value) {
  for (const control of document.querySelectorAll(".filters input, .filters select")) control.value = "";
  byId(id).value = value;
  refresh();
}

function followLink() {
  if (!location.hash.startsWith("#item-")) return;
  showOnly("search", location.hash.slice("#item-".length));
  byId("items").scrollIntoView();
}

for (const name of facets) {
  const values = [...new Set([...items.values()].map((item) => item[name]))].sort();
  byId(name).append(...values.map((value) => element("option", { value }, value)));
  byId(name).hidden = values.length < 2;
}
for (const link of document.querySelectorAll("[data-show]")) {
  link.onclick = () => showOnly("show", link.dataset.show);
}
document.querySelector(".filters").oninput = refresh;
byId("list").onscroll = ({ target }) => {
  if (target.scrollTop + 2 * target.clientHeight > target.scrollHeight) drawMore();
};
window.onhashchange = followLink;
refresh();
followLink();
