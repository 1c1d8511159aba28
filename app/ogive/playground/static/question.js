// What is being asked: a statistic and its options, with the controls that set them.
import { field } from "./controls.js";
import { byId, prose } from "./element.js";

const SET_BY_THE_PAGE = ["dataset", "format", "table"];
const WITH_THE_COLUMNS = ["x", "y", "by"];
const IN_THE_DATAS_UNITS = ["range", "bandwidth", "width", "edges", "bounds", "at"];
const CHANGE_THE_UNITS = ["x", "transform", "scale"];
const ALTERNATIVES = ["bins", "width", "edges"];
const ON_LABELS = ["crosstab", "roc"];

export class Question {
  options = {};
  #columns = [];
  #fields = new Map();

  constructor(spec, onChange) {
    this.onChange = onChange;
    this.paths = spec.paths;
    const drawn = Object.entries(spec.paths).filter(
      ([, { get }]) => get?.responses[200].content["image/svg+xml"],
    );
    this.statistics = new Map(drawn.map(([path, { get }]) => [path.split("/").at(-1), get]));
    const menu = byId("statistic");
    menu.append(...[...this.statistics.keys()].map((name) => new Option(name)));
    this.name = menu.value = "histogram";
    menu.onchange = () => {
      // Other statistics cannot use the labels that these take.
      if (ON_LABELS.includes(this.name)) delete this.options.y;
      if (this.name === "crosstab") delete this.options.x;
      this.name = menu.value;
      const kept = ([name]) =>
        name === "y" ? this.#needsY() : this.parameter(name) && this.#isShared(name);
      this.options = Object.fromEntries(Object.entries(this.options).filter(kept));
      this.#begin();
      onChange();
    };
    this.#begin();
  }

  parameter(name, statistic = this.statistics.get(this.name)) {
    return statistic.parameters.find((each) => each.name === name);
  }

  /** Starts afresh, unless the columns are those already in use. */
  useColumns(columns) {
    if (JSON.stringify(columns) === JSON.stringify(this.#columns)) return;
    this.#columns = columns;
    this.options = {};
    this.#begin();
  }

  /** Moves the sliders to where the answer to `options` puts them. */
  follow(series, options) {
    for (const each of this.#fields.values()) each.follow?.(series, options);
  }

  #isShared(name) {
    const takers = [...this.statistics.values()].filter((each) => this.parameter(name, each));
    return takers.length > this.statistics.size / 2;
  }

  #needsY() {
    return Boolean(this.parameter("y")?.schema["x-default"]);
  }

  #begin() {
    const { summary, parameters } = this.statistics.get(this.name);
    if (this.parameter("dataset")) this.#suggestColumns();
    else this.#takeExample();
    byId("about").replaceChildren(...prose(summary));
    const places = { columns: [], "shared-options": [], "own-options": [] };
    this.#fields.clear();
    for (const { name } of parameters.filter(({ name }) => !SET_BY_THE_PAGE.includes(name))) {
      const place = WITH_THE_COLUMNS.includes(name)
        ? "columns"
        : this.#isShared(name)
          ? "shared-options"
          : "own-options";
      places[place].push(this.#field(name));
    }
    // Sliders go first, where the chart is in sight while they move.
    places["own-options"].sort((a, b) => Boolean(b.follow) - Boolean(a.follow));
    for (const [id, fields] of Object.entries(places)) byId(id).replaceChildren(...fields);
  }

  /** Enough columns for a first chart. */
  #suggestColumns() {
    const numeric = this.#columns.filter(({ kind }) => kind === "number");
    const names = [...new Set([...numeric, ...this.#columns])].map(({ name }) => name);
    if (!names.length) return;
    const [first] = this.options.x ?? names;
    const labels = names.slice(numeric.length);
    for (const name of ["factor", "event"].filter((name) => this.parameter(name))) {
      this.options[name] ??= name === "factor" ? labels.slice(0, 1) : labels.slice(-1);
    }
    if (ON_LABELS.includes(this.name) && labels.length) {
      this.options.y = labels.slice(-1);
      this.options.x = [this.name === "crosstab" ? labels[0] : first];
    } else if (this.name === "correlation") {
      delete this.options.x;
    } else if (this.#needsY()) {
      this.options.x = [first];
      this.options.y ??= [names.find((name) => name !== first) ?? first];
    } else {
      this.options.x ??= [first];
    }
  }

  /** A statistic that takes no data has nothing to show until it is given options. */
  #takeExample() {
    const { example } = this.paths[`/v1/${this.name}`].post.requestBody.content["application/json"];
    for (const [name, value] of Object.entries(example)) {
      if (this.#isShared(name)) continue; // It would follow the user to the next statistic.
      this.options[name] = [value.constructor === Object ? JSON.stringify(value) : String(value)];
    }
  }

  #field(name) {
    const columns = this.#columns.map((column) => column.name);
    const made = field(this.parameter(name), this.options[name] ?? [], columns, (values, how) => {
      this.#set(name, values);
      this.onChange(how);
    });
    this.#fields.set(name, made);
    return made;
  }

  #set(name, values) {
    const outdated = CHANGE_THE_UNITS.includes(name)
      ? IN_THE_DATAS_UNITS
      : ALTERNATIVES.includes(name)
        ? ALTERNATIVES
        : [];
    for (const other of outdated.filter((each) => each !== name && each in this.options)) {
      delete this.options[other];
      this.#fields.get(other).replaceWith(this.#field(other));
    }
    if (values.length) this.options[name] = values;
    else delete this.options[name];
  }
}
