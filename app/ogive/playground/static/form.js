// The controls of the question.
import { chartFields, field } from "./controls.js";
import { byId, prose } from "./element.js";

const WITH_THE_COLUMNS = ["x", "y", "factor", "event", "by"];

export class Form {
  #fields = new Map();
  #shown = {};

  constructor(question, onChange) {
    Object.assign(this, { question, onChange });
    const menu = byId("statistic");
    menu.append(...[...question.statistics.keys()].map((name) => new Option(name)));
    menu.onchange = () => {
      question.name = menu.value;
      this.show();
      onChange();
    };
  }

  show() {
    const { question } = this;
    byId("statistic").value = question.name;
    byId("about").replaceChildren(...prose(question.statistic.summary));
    this.#shown = question.options;
    this.#fields.clear();
    const places = { columns: [], "shared-options": [], "own-options": [] };
    for (const { name } of question.parameters) {
      if (name === "where" || name === "chart") continue;
      const isColumn = WITH_THE_COLUMNS.includes(name);
      const isShared = question.isCommon(name) && !["range", "scale"].includes(name);
      places[isColumn ? "columns" : isShared ? "shared-options" : "own-options"].push(
        this.#field(name),
      );
    }
    // Sliders go first, where the chart is in sight while they move.
    places["own-options"].sort((a, b) => Boolean(b.follow) - Boolean(a.follow));
    const [view, ...others] = chartFields(question, (values) => this.set("chart", values));
    places["own-options"].unshift(...(view ? [view] : []));
    places["shared-options"].push(...others);
    for (const [id, fields] of Object.entries(places)) byId(id).replaceChildren(...fields);
  }

  /** Sets an option from anywhere on the page. */
  set(name, values, how) {
    this.question.set(name, values);
    this.update(how?.isFromField && name);
    this.onChange({ cause: name, ...how });
  }

  /** Rebuilds the controls whose values have changed, except the one that is in use. */
  update(inUse) {
    const [before, now] = [this.#shown, (this.#shown = this.question.options)];
    for (const [name, old] of this.#fields) {
      if (name !== inUse && `${before[name]}` !== `${now[name]}`)
        old.replaceWith(this.#field(name));
    }
  }

  /** Moves the sliders to where the answer to `options` puts them. */
  follow(series, options) {
    for (const each of this.#fields.values()) each.follow?.(series, options);
  }

  #field(name) {
    const set = (values, how) => this.set(name, values, { isFromField: true, ...how });
    const { question } = this;
    const made = field(question.parameter(name), this.#shown[name] ?? [], set, question.name);
    this.#fields.set(name, made);
    return made;
  }
}
