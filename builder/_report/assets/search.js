// Finds the items that the filters ask for, as a list for each entry, the best match first.
const FACETS = ["task", "language", "kind", "tier"];

// 0 if the query is a function's name as it is spelled, and more the less it is like one.
function distance({ names }, query) {
  const lower = query.toLowerCase();
  const ends = (name, end) => name === end || name.endsWith(`.${end}`) || name.endsWith(`::${end}`);
  const tests = [
    (name) => name === query,
    (name) => ends(name, query),
    (name) => ends(name.toLowerCase(), lower),
    (name) => name.toLowerCase().includes(lower),
  ];
  const passed = tests.findIndex((test) => names.some(test));
  // An entry about one function comes before one that only offers it among others.
  return passed < 0 ? 2 * tests.length : 2 * passed + (names.length > 1);
}

function search(entries, flags) {
  const query = byId("search").value.trim().replace(/\(.*$/, "");
  const terms = byId("search").value.toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];
  const wanted = FACETS.map((name) => [name, byId(name).value]).filter(([, value]) => value);
  const show = byId("show").value;
  const isShown = (item) =>
    show === "flagged" ? item.twins.some(({ id }) => flags.has(id)) : item.marks.includes(show);
  const fits = (item) => wanted.every(([name, value]) => item[name] === value) && (!show || isShown(item));
  return entries
    .map((entry) => {
      const unmet = terms.filter((term) => !entry.text.includes(term));
      return entry.items.filter((item) => unmet.every((term) => item.id.startsWith(term)) && fits(item));
    })
    .filter((matches) => matches.length)
    .map((matches) => [query ? distance(matches[0].entry, query) : 0, matches])
    .sort(([one], [other]) => one - other)
    .map(([, matches]) => matches);
}
