// A control for each parameter of the OpenAPI document. Each calls `set` with a list of strings,
// which is empty for the default. One with a `follow` method is shown every answer.
import { element, prose } from "./element.js";
import { SLIDERS, slider, zoom } from "./sliders.js";

const COLUMN_OPTIONS = ["x", "y", "by", "counts", "weights", "cluster", "categorical"];

export function field(parameter, values, columns, set) {
  const { name, schema, description } = parameter;
  const input = control(parameter, values, columns, set);
  const main = input.main ?? input;
  main.id = `option-${name}`;
  main.setAttribute("aria-describedby", `hint-${name}`);
  // The control itself shows a plain default.
  const hint =
    "x-default" in schema ? description.replace(/ Default: `[^`]*`\.$/, "") : description;
  return element(
    "div",
    { className: "field", follow: input.follow },
    element("label", { htmlFor: main.id }, name),
    input,
    element("p", { className: "hint", id: `hint-${name}` }, ...prose(hint)),
  );
}

function control({ name, schema }, values, columns, set) {
  const usual = schema["x-default"] ?? "";
  const placeholder = usual.constructor === Object ? JSON.stringify(usual) : String(usual);
  const isList = schema.type === "array";
  if (COLUMN_OPTIONS.includes(name)) return menus(name, columns, "—", isList, values, set);
  const words = schema.type === "boolean" ? ["true", "false"] : (schema.items ?? schema).enum;
  if (words)
    return menus(name, words, placeholder ? `default: ${placeholder}` : "—", isList, values, set);

  // Names may hold commas, so a list of them has one to a line.
  const isNames = schema.items?.type === "string";
  const box = isNames ? element("textarea", { rows: 2 }) : element("input", { type: "text" });
  Object.assign(box, { value: values.join("\n"), spellcheck: false, autocapitalize: "off" });
  box.placeholder = isNames ? placeholder.replaceAll(",", "\n") || "one to a line" : placeholder;
  box.onchange = () => set(box.value.split("\n").filter(Boolean));

  const input =
    name === "range"
      ? zoom(box, set)
      : name in SLIDERS
        ? slider(name, box, usual, set)
        : element("div", {}, box);
  if (schema.anyOf) {
    const rules = schema.anyOf.flatMap((each) => each.enum ?? []);
    input.append(
      element("datalist", { id: `rules-${name}` }, ...rules.map((rule) => new Option(rule))),
    );
    box.setAttribute("list", `rules-${name}`);
  }
  return Object.assign(input, { main: box });
}

/** One menu or, for a list, a menu for each item and a spare one with which to add another. */
function menus(name, choices, blank, isList, values, set) {
  const group = element("div", { className: "choices" });
  const add = (value = "") => {
    const isFirst = !group.children.length;
    const options = choices.map((choice) => new Option(choice, choice));
    const menu = element("select", {}, new Option(isFirst ? blank : "and…", ""), ...options);
    if (!isFirst) menu.ariaLabel = `${name} ${group.children.length + 1}`;
    group.append(Object.assign(menu, { value }));
  };
  group.onchange = () => {
    while (
      group.children.length > 1 &&
      !group.lastChild.value &&
      !group.lastChild.previousSibling.value
    ) {
      group.lastChild.remove();
    }
    if (isList && group.lastChild.value) add();
    set([...group.children].map((menu) => menu.value).filter(Boolean));
  };
  values.forEach((value) => add(value));
  if (isList || !values.length) add();
  return Object.assign(group, { main: group.firstChild });
}
