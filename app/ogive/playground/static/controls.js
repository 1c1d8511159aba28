// A control for each parameter of the OpenAPI document. Each calls `set` with a list of strings,
// which is empty for the default. One with a `follow` method is shown every answer.
import { columnNamed, columns } from "./data.js";
import { element, prose } from "./element.js";
import { SLIDERS, slider } from "./sliders.js";

const COLUMN_OPTIONS = `x y by counts weights cluster categorical factor denominator paired
  covariate event exposure random random_slopes`.split(/\s+/);
const WITH_BUCKETS = ["by", "factor"];

export function field(parameter, values, set, statistic) {
  const { name, schema, description = "" } = parameter;
  const input = control(parameter, values, set, statistic);
  const main = input.main ?? input;
  main.id = `option-${name}`;
  main.setAttribute("aria-describedby", `hint-${name}`);
  // The control itself shows a plain default, and offers buckets.
  let hint = "x-default" in schema ? description.replace(/ Default: `[^`]*`\.$/, "") : description;
  if (COLUMN_OPTIONS.includes(name)) hint = hint.replace(/,? by name or as `column_N`/, "");
  if (name === "by") hint = "Grouping columns. Dates and numbers can be cut into buckets.";
  return element(
    "div",
    { className: "field", follow: input.follow },
    element("label", { htmlFor: main.id }, name),
    input,
    element("p", { className: "hint", id: `hint-${name}` }, ...prose(hint)),
  );
}

/** The `chart` option is one object. These are its `view`, if there is a choice, and its others. */
export function chartFields(question, set) {
  const views = question.statistic["x-views"] ?? [];
  const words = {
    view: ["Which picture to draw.", { enum: views }],
    title: ["A heading for the chart.", { type: "string" }],
    facet: ["Whether every group gets a panel of its own.", { type: "boolean" }],
  };
  const chosen = () => chartOptions(question.options);
  const made = Object.entries(words).map(([name, [description, schema]]) =>
    field(
      { name, description, schema },
      name in chosen() ? [`${chosen()[name]}`] : [],
      ([text]) => {
        const value = text && name === "facet" ? text === "true" : text;
        const whole = JSON.stringify({ ...chosen(), [name]: value });
        set(whole === "{}" ? [] : [whole]);
      },
    ),
  );
  return [views.length > 1 && made[0], ...made.slice(1)];
}

export function chartOptions({ chart }) {
  try {
    return { ...JSON.parse(chart[0]) };
  } catch {
    return {};
  }
}

function control({ name, schema }, values, set, statistic) {
  const usual = schema["x-default"] ?? "";
  const placeholder = usual.constructor === Object ? JSON.stringify(usual) : String(usual);
  const isList = schema.type === "array" && schema.maxItems !== 1;
  if (COLUMN_OPTIONS.includes(name)) {
    const names = columns().map((column) => column.name);
    const hasInteractions = statistic === "regression" && name === "x";
    const choices = (chosen) => [...names, ...(hasInteractions ? interactions(chosen) : [])];
    return menus(name, choices, "—", isList, values, set);
  }
  const words = schema.type === "boolean" ? ["true", "false"] : (schema.items ?? schema).enum;
  if (words)
    return menus(
      name,
      () => words,
      placeholder ? `default: ${placeholder}` : "—",
      isList,
      values,
      set,
    );

  // Names may hold commas, so a list of them has one to a line.
  const isNames = schema.items?.type === "string";
  const box = isNames ? element("textarea", { rows: 2 }) : element("input", { type: "text" });
  Object.assign(box, {
    value: values.join(isNames ? "\n" : ","),
    spellcheck: false,
    autocapitalize: "off",
  });
  box.placeholder = isNames ? placeholder.replaceAll(",", "\n") || "one to a line" : placeholder;
  if (name.endsWith("range")) box.placeholder = "from, to";
  box.onchange = () => set(box.value.split("\n").filter(Boolean));

  const input = name in SLIDERS ? slider(name, box, usual, set) : element("div", {}, box);
  const rules = schema.anyOf?.flatMap((each) => each.enum ?? []) ?? [];
  if (rules.length) input.append(suggestions(box, `rules-${name}`, rules));
  return Object.assign(input, { main: box });
}

function suggestions(box, id, values) {
  box.setAttribute("list", id);
  return element("datalist", { id }, ...values.map((value) => new Option(value)));
}

function interactions(chosen) {
  const plain = chosen.filter(columnNamed);
  return plain.flatMap((a, i) => plain.slice(i + 1).map((b) => `${a}:${b}`));
}

/** One menu or, for a list, a menu for each item and a spare one with which to add another. */
function menus(name, choices, blank, isList, values, set) {
  const group = element("div", { className: "choices" });
  const chosen = () => [...group.children].map((row) => row.read()).filter(Boolean);
  const add = (value = "") => {
    const place = group.children.length;
    const [column, bucket] = WITH_BUCKETS.includes(name) ? splitBucket(value) : [value];
    const texts = new Set([...choices(chosen()), ...(column ? [column] : [])]);
    const options = [...texts].map((text) => new Option(text, text));
    const menu = element("select", {}, new Option(place ? "and…" : blank, ""), ...options);
    if (place) menu.ariaLabel = `${name} ${place + 1}`;
    const row = element("div", { read: () => menu.value }, Object.assign(menu, { value: column }));
    if (WITH_BUCKETS.includes(name)) addBuckets(row, menu, bucket, `${name} ${place + 1} buckets`);
    group.append(row);
  };
  group.onchange = () => {
    const isBlank = (row) => row && !row.read();
    while (isBlank(group.lastChild) && isBlank(group.lastChild.previousSibling))
      group.lastChild.remove();
    if (isList && group.lastChild.read()) add();
    set(chosen());
  };
  values.forEach((value) => add(value));
  if (isList || !values.length) add();
  return Object.assign(group, { main: group.querySelector("select") });
}

function splitBucket(key) {
  const { name } = columnNamed(key) ??
    columns().find((c) => /^[:@]/.test(key.split(c.name)[1] ?? "") && key.startsWith(c.name)) ?? {
      name: key,
    };
  return [name, key.slice(name.length + 1)];
}

/** A box for a width such as `1d` or `100`, or for edges such as `18,65`. */
function addBuckets(row, menu, value, label) {
  const box = element("input", { type: "text", ariaLabel: label, value });
  const periods = suggestions(box, label, ["5m", "1h", "1d", "1w", "1mo", "1q", "1y"]);
  const fit = () => {
    const kind = columnNamed(menu.value)?.kind;
    box.hidden = kind !== "date" && kind !== "number";
    box.placeholder = kind === "date" ? "period" : "width";
    periods.id = kind === "date" ? label : "";
  };
  menu.onchange = () => {
    box.value = columnNamed(menu.value)?.kind === "date" ? "1d" : "";
    fit();
  };
  fit();
  row.append(box, periods);
  row.read = () => {
    const isEdges = /,|\d{4}-/.test(box.value);
    return menu.value + (menu.value && box.value ? (isEdges ? "@" : ":") + box.value.trim() : "");
  };
}
