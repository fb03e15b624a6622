// The address says what is on screen: "#item-ID?search=…&task=…", or "#items?…" with no item.
const FILTERS = ["search", "task", "language", "kind", "tier", "show"];

function addressOf(item) {
  const query = new URLSearchParams(FILTERS.map((id) => [id, byId(id).value]).filter(([, value]) => value));
  return `#${item ? `item-${item.id}` : "items"}${query.size ? `?${query}` : ""}`;
}

// Sets the filters as the address has them, and returns the id that it names, if any.
function readAddress() {
  const [place, query] = location.hash.slice(1).split("?");
  const values = new URLSearchParams(query);
  for (const id of FILTERS) byId(id).value = values.get(id) ?? "";
  return place.startsWith("item-") ? place.slice("item-".length) : undefined;
}

function writeAddress(item, isSameStep) {
  const address = addressOf(item);
  if (address !== location.hash) history[isSameStep ? "replaceState" : "pushState"](null, "", address);
}
