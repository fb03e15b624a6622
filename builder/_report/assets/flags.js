// The reason for each flagged item, by id. Flags outlive a reload where the browser allows it.
class Flags {
  #key = `builder-flags-${document.body.dataset.dataset}`;
  #reasons = new Map();

  constructor(isKnown) {
    try {
      this.#reasons = new Map(JSON.parse(localStorage.getItem(this.#key)));
    } catch {
      // Storage is switched off, so flags last until the page is closed.
    }
    this.isKnown = isKnown;
    byId("export").onclick = () => this.#download();
    this.#showCount();
  }

  get(id) {
    return this.#reasons.get(id);
  }

  // A reason of undefined takes the flag away.
  set(id, reason) {
    if (reason === undefined) this.#reasons.delete(id);
    else this.#reasons.set(id, reason);
    this.#showCount();
    try {
      localStorage.setItem(this.#key, JSON.stringify([...this.#reasons]));
    } catch {
      // As above.
    }
  }

  #errata() {
    const known = [...this.#reasons].filter(([id]) => this.isKnown(id));
    return known.map(([id, reason]) => ({ id, reason }));
  }

  #showCount() {
    const count = this.#errata().length;
    byId("export").disabled = !count;
    byId("export").textContent = count ? `Export errata (${count})` : "Export errata";
  }

  #download() {
    const { release } = document.body.dataset;
    const text = JSON.stringify({ schema_version: 1, release, items: this.#errata() }, null, 2);
    const href = URL.createObjectURL(new Blob([text, "\n"], { type: "application/json" }));
    element("a", { href, download: "errata.json" }).click();
  }
}
