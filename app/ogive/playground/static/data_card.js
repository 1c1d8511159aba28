// The controls that choose, read, share and delete the data.
import { fragment } from "./address.js";
import { field } from "./controls.js";
import { canStore, columns, data, discard, isShare, isSource, use } from "./data.js";
import { button, byId, copy, count, element } from "./element.js";
import { json, request } from "./service.js";
import { entryOf, remember, remove, storedHere } from "./stored.js";

const when = (time) =>
  new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

export class DataCard {
  /** Whether the next file takes the place of one that was lost, and so keeps the question. */
  awaitsFile = false;

  /** `page` has `question`, `refresh` and `fail`. */
  constructor(spec, page) {
    this.page = page;
    const { parameters } = spec.paths["/v1/datasets"].post;
    this.parameters = parameters.filter(({ name }) => !["dataset", "ttl"].includes(name));
    byId("choose").onclick = () => byId("file").click();
    byId("file").onchange = ({ target }) => {
      this.#takeFile(target.files[0]);
      target.value = ""; // So that the same file can be chosen again after an edit.
    };
    byId("sample").onclick = () => this.#take({ name: "trips.csv", isSample: true });
    byId("sources").onchange = ({ target }) => target.value && this.#take({ id: target.value });
    byId("delete").onclick = () => this.#delete(data.id);
    byId("share").onclick = () => this.#share().catch(page.fail);
    byId("withdraw").onclick = () => this.#withdraw().catch(page.fail);
    byId("copy-link").onclick = ({ target }) => copy(byId("link"), target);
    for (const type of ["dragover", "dragleave", "drop"]) {
      document.addEventListener(type, (event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        document.body.classList.toggle("dragging", type === "dragover");
        if (type === "drop") this.#takeFile(event.dataTransfer.files[0]);
      });
    }
  }

  show() {
    const { id, name, info } = data;
    const size = [
      info?.source && count(info.source.rows, "row"),
      count(columns().length, "column"),
    ];
    const title =
      name || (isShare() ? "Shared with you, read-only" : isSource() ? id : "Stored data");
    const state = info ? size.filter(Boolean).join(", ") : "not stored";
    byId("source").textContent = name || info ? `${title}: ${state}` : "";
    const isOwn = Boolean(info) && !isShare() && !isSource();
    byId("stored").hidden = !isOwn;
    if (isOwn) byId("expiry").textContent = when(info.expires_at);
    byId("sample-file").hidden = !data.isSample;
    byId("reading").hidden = isShare() || isSource() || !name;
    this.showSources();
    this.#showLink();
    const earlier = storedHere().filter((each) => each.id !== id);
    byId("earlier").hidden = !earlier.length;
    byId("earlier-files").replaceChildren(...earlier.map((each) => this.#earlier(each)));
  }

  showSources() {
    const { id, sources } = data;
    byId("sources-field").hidden = !sources.length;
    const choices = sources.map((source) => new Option(source.name));
    byId("sources").replaceChildren(new Option("—", ""), ...choices);
    byId("sources").value = isSource() ? id : "";
  }

  showReading() {
    const fields = this.parameters.map((each) =>
      field(each, data.reading[each.name] ?? [], (values) => this.read(each.name, values, true)),
    );
    byId("file-options").replaceChildren(...fields);
  }

  /** Stores the file again, read in another way. */
  read(option, values, isFromField) {
    const { [option]: _, ...others } = data.reading;
    const reading = values.length ? { ...others, [option]: values } : others;
    const { name, file, isSample } = data;
    use({ name, file, isSample, reading, replaces: data.id ?? data.replaces });
    if (!isFromField) this.showReading();
    this.page.refresh({ cause: option, isReread: canStore() });
  }

  #takeFile(file) {
    if (!file) return;
    const isSame = this.awaitsFile && (file.name === data.name || !data.name);
    this.#take({ file, name: file.name, ...(isSame && { reading: data.reading }) }, isSame);
  }

  #take(properties, keepsQuestion) {
    const replaces = data.id ?? data.replaces;
    use({ ...properties, replaces });
    if (properties.id) discard(replaces).then(() => this.show());
    if (!keepsQuestion) this.page.question.reset();
    this.showReading();
    this.page.refresh({ cause: "data", isReread: keepsQuestion });
  }

  #earlier({ id, name, expires, share }) {
    const open = element("a", { href: fragment({ id, name }, "", {}) }, name);
    const facts = ` ${share ? "shared, " : ""}until ${when(expires)} `;
    return element(
      "li",
      {},
      open,
      facts,
      button("Delete", () => this.#delete(id)),
    );
  }

  async #delete(id) {
    try {
      await remove(id);
    } catch (error) {
      return this.page.fail(error);
    }
    if (id !== data.id) return this.show();
    use({});
    this.page.question.reset();
    this.page.refresh();
  }

  async #share() {
    const { id, name, info } = data;
    const entry = entryOf(id) ?? { id, name: name || "Stored data", expires: info.expires_at };
    entry.share ??= (await json(`v1/datasets/${id}/shares`, {}, { method: "POST" })).id;
    remember(entry);
    this.#showLink();
    await copy(byId("link"), byId("copy-link"));
  }

  async #withdraw() {
    const { share, ...entry } = entryOf(data.id);
    await request(`v1/datasets/${data.id}/shares/${share}`, {}, { method: "DELETE" });
    remember(entry);
    this.#showLink();
  }

  /** The link names the share, and never the dataset, whose id could delete it. */
  #showLink() {
    const { question } = this.page;
    const share = data.info && entryOf(data.id)?.share;
    byId("shared").hidden = !share;
    byId("copy-link").textContent = "Copy link";
    const link =
      share && new URL(fragment({ id: share }, question.name, question.options), location);
    byId("link").textContent = link || "";
  }
}
