// What is being asked: a statistic and its options. Choices outlast a change of statistic.
import { columnNamed, columns } from "./data.js";

const SET_BY_THE_PAGE = ["dataset", "format", "table"];
const ALSO_SHARED = ["range", "scale", "y", "y_range", "y_scale", "y_transform"];
// A sample that one statistic needs must not make the next one inexact.
const NEVER_SHARED = ["chart", "sample"];
const IN_THE_UNITS_OF_X = ["range", "bandwidth", "width", "edges", "bounds", "at"];
const IN_THE_UNITS_OF_Y = ["y_range", "y_width"];
/** The options that a change of each makes meaningless. */
const OUTDATES = {
  x: IN_THE_UNITS_OF_X,
  transform: IN_THE_UNITS_OF_X,
  scale: ["bandwidth", "width"],
  y: IN_THE_UNITS_OF_Y,
  y_transform: IN_THE_UNITS_OF_Y,
  y_scale: ["y_width"],
  bins: ["width", "edges"],
  width: ["bins", "edges"],
  edges: ["bins", "width", "range"],
  range: ["edges"],
};
const NUMBERS = ["number", "date", "boolean"];
const LABELS = ["text", "boolean", "number", "date"];
/** The kinds of column that suit an option, best first, where these are not `NUMBERS`. */
const KINDS = {
  factor: LABELS,
  event: ["boolean", "number", "text"],
  "pmf x": [...NUMBERS, "text"],
  "crosstab x": LABELS,
  "crosstab y": LABELS,
  "regression x": [...NUMBERS, "text"],
  "regression y": [...NUMBERS, "text"],
  "roc y": ["boolean", "text"],
};
const OF_ALL_COLUMNS = ["correlation", "profile"];

export class Question {
  /** Options by statistic, and under "" those that all share. */
  chosen = { "": {} };
  /** Options that the service chose for a long tail. They go with their column. */
  adopted = [];
  /** The identifiers and constants, by the last profile. They are suggested last. */
  #uninformative = new Set();

  constructor(spec) {
    this.paths = spec.paths;
    const drawn = Object.entries(spec.paths).filter(
      ([, { get }]) => get?.responses[200].content?.["image/svg+xml"],
    );
    this.statistics = new Map(drawn.map(([path, { get }]) => [path.split("/").at(-1), get]));
    this.reset();
  }

  reset() {
    this.chosen = { "": {} };
    this.adopted = [];
    this.name = this.statistics.has("profile") ? "profile" : "histogram";
  }

  get statistic() {
    return this.statistics.get(this.name);
  }

  get parameters() {
    return this.statistic.parameters.filter(({ name }) => !SET_BY_THE_PAGE.includes(name));
  }

  get needsData() {
    return Boolean(this.parameter("dataset"));
  }

  parameter(name, statistic = this.statistic) {
    return statistic.parameters.find((each) => each.name === name);
  }

  /** Whether most statistics take this option. */
  isCommon(name) {
    const takers = [...this.statistics.values()].filter((each) => this.parameter(name, each));
    return takers.length > this.statistics.size / 2;
  }

  /** What is sent: the choices that apply, and enough columns for a first chart. */
  get options() {
    const options = {};
    for (const { name } of this.parameters) {
      const values = this.#place(name)[name];
      if (values) options[name] = values;
    }
    if (!this.needsData) return Object.keys(options).length ? options : this.#example();
    const taken = [];
    for (const { name, schema } of this.parameters.filter(({ name }) => this.#isNeeded(name))) {
      const kinds = KINDS[`${this.name} ${name}`] ?? KINDS[name] ?? NUMBERS;
      // A name that is no column, such as an interaction, is for the service to judge.
      const suits = (each) => kinds.includes(columnNamed(each)?.kind ?? kinds[0]);
      const kept = (options[name] ?? []).filter(suits).slice(0, schema.maxItems ?? 1);
      const free = columns().filter((column) => !taken.includes(column.name));
      const best = kinds.flatMap((kind) => free.filter((column) => column.kind === kind));
      best.sort((a, b) => this.#uninformative.has(a.name) - this.#uninformative.has(b.name));
      const values = kept.length ? kept : [...best, ...columns()].slice(0, 1).map((c) => c.name);
      if (options[name] && options[name][0] !== values[0]) {
        for (const other of [...(OUTDATES[name] ?? []), ...this.adopted]) delete options[other];
      }
      if (values.length) options[name] = values;
      taken.push(...values);
    }
    return options;
  }

  set(name, values) {
    if (!this.needsData) this.chosen[this.name] = this.options;
    const isColumn = name === "x" || name === "y";
    if (!isColumn || this.options[name]?.[0] !== values[0]) {
      const outdated = [...(OUTDATES[name] ?? []), ...(isColumn ? this.adopted.splice(0) : [])];
      const isEverywhere = isColumn || name.endsWith("transform");
      for (const other of values.length || isEverywhere ? outdated : []) {
        const places = isEverywhere ? Object.values(this.chosen) : [this.#place(other)];
        for (const place of places) delete place[other];
      }
    }
    // Other rows may have no long tail, or may not suit a log scale.
    if (name === "where" && (!this.options.range || this.adopted.includes("range"))) {
      for (const other of this.adopted.splice(0)) delete this.#place(other)[other];
    }
    // A zoom belongs to the column that is in view, also where that was only suggested.
    if (name === "range" && this.options.x) this.#place("x").x = this.options.x;
    if (this.adopted.includes(name) && !values.length) {
      this.#place("scale")[name.replace("range", "scale")] = ["linear"]; // Or it would come back.
      if (name.endsWith("range")) delete this.#place(name)[name];
    } else if (values.length) this.#place(name)[name] = values;
    else delete this.#place(name)[name];
    this.adopted = this.adopted.filter((each) => each !== name);
  }

  noteFlags(profiles) {
    const isUninformative = ({ flags }) => flags.includes("identifier") || flags.includes("constant");
    this.#uninformative = new Set(profiles.filter(isUninformative).map(({ column }) => column));
  }

  adopt(name, value) {
    this.set(name, [value]);
    this.adopted.push(name);
  }

  restore(name, options, saved) {
    this.reset();
    if (this.statistics.has(name)) this.name = name;
    if (saved) return Object.assign(this, saved);
    for (const [option, values] of Object.entries(options)) this.#place(option)[option] = values;
  }

  /** Drops the choices of columns that the data, read in another way, no longer has. */
  keepOnly(names) {
    const isKnown = (text) => names.some((name) => text.startsWith(name));
    for (const place of Object.values(this.chosen)) {
      for (const name of ["x", "y", "by", "where", "counts", "weights"]) {
        place[name] &&= place[name].filter(isKnown);
        if (!place[name]?.length) delete place[name];
      }
    }
  }

  #isNeeded(name) {
    if (name === "x") return !OF_ALL_COLUMNS.includes(this.name);
    if (name === "y") return Boolean(this.parameter(name).schema["x-default"]);
    return name === "factor" || name === "event";
  }

  /** The object that holds this option: the shared one, or the statistic's own. */
  #place(name) {
    const isOptionalColumn =
      ["x", "y"].includes(name) && !(this.parameter(name) && this.#isNeeded(name));
    const isShared = this.needsData && (this.isCommon(name) || ALSO_SHARED.includes(name));
    const isOwn = !isShared || isOptionalColumn || NEVER_SHARED.includes(name);
    return (this.chosen[isOwn ? this.name : ""] ??= {});
  }

  /** A statistic that takes no data has nothing to show until it is given options. */
  #example() {
    const { example } = this.paths[`/v1/${this.name}`].post.requestBody.content["application/json"];
    const asText = (value) => (value.constructor === Object ? JSON.stringify(value) : `${value}`);
    const own = Object.entries(example).filter(([name]) => !this.isCommon(name));
    return Object.fromEntries(own.map(([name, value]) => [name, [asText(value)]]));
  }
}
