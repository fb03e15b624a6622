// The reason for each flagged item. Each flag is stored apart, under its item's id, so that tabs do
// not overwrite one another and a flag outlives a page that is built again.
class Flags {
  static #PREFIX = "builder-flag:";
  #reasons = new Map();

  constructor(isKnown, changed) {
    Object.assign(this, { isKnown, changed });
    byId("export").onclick = () => this.#download();
    window.onstorage = () => {
      this.#load();
      changed();
    };
    this.#load();
  }

  has(id) {
    return this.#reasons.has(id);
  }

  get(id) {
    return this.#reasons.get(id);
  }

  // A reason of undefined takes the flag away.
  set(id, reason) {
    if (reason === undefined) this.#reasons.delete(id);
    else this.#reasons.set(id, reason);
    try {
      if (reason === undefined) localStorage.removeItem(Flags.#PREFIX + id);
      else localStorage.setItem(Flags.#PREFIX + id, reason);
    } catch {
      // Storage is switched off, so flags last until the page is closed.
    }
    this.#showCount();
    this.changed();
  }

  #load() {
    try {
      const stored = Object.entries(localStorage).filter(([key]) => key.startsWith(Flags.#PREFIX));
      const pairs = stored.map(([key, reason]) => [key.slice(Flags.#PREFIX.length), reason]);
      this.#reasons = new Map(pairs.filter(([id]) => this.isKnown(id)).sort());
    } catch {
      // As above.
    }
    this.#showCount();
  }

  #showCount() {
    const count = this.#reasons.size;
    byId("export").disabled = !count;
    byId("export").textContent = count ? `Export errata (${count})` : "Export errata";
  }

  #download() {
    const { release } = document.body.dataset;
    const items = [...this.#reasons].map(([id, reason]) => ({ id, reason }));
    const text = JSON.stringify({ schema_version: 1, release, items }, null, 2);
    const href = URL.createObjectURL(new Blob([text, "\n"], { type: "application/json" }));
    element("a", { href, download: "errata.json" }).click();
  }
}
