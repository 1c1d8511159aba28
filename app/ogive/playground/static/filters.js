// The filters and zooms in force, and a form that builds a filter from a column's own values.
import { columnNamed, columns, data } from "./data.js";
import { button, byId, element, hint } from "./element.js";
import { json } from "./service.js";
import { position } from "./value_text.js";

const MOST_VALUES = 200;
const FEW_NUMBERS = 12;

/** The conditions with those on one column replaced. */
export function withConditions(where = [], column, conditions) {
  return [...where.filter((each) => !operand(each, column)), ...conditions];
}

/** A condition's operator and value, if it is on this column. */
function operand(condition, column) {
  const rest = condition.startsWith(column) ? condition.slice(column.length) : "";
  return rest.match(/^(!=|[<>]=?|=)(.*)$/s)?.slice(1);
}

export function showFilters(form) {
  const { where = [], range, y_range, sample } = form.question.options;
  const chip = (text, remove) =>
    element("li", {}, text, Object.assign(button("×", remove), { ariaLabel: `Remove ${text}` }));
  const without = (condition) => where.filter((each) => each !== condition);
  const zooms = Object.entries({ range, y_range }).filter(([, ends]) => ends);
  byId("in-force").replaceChildren(
    ...where.map((each) => chip(each, () => form.set("where", without(each)))),
    ...(sample ?? []).map((rows) => chip(`sample of ${rows}`, () => form.set("sample", []))),
    ...zooms.map(([name, ends]) => {
      const text = `${name === "range" ? "zoom" : "y zoom"} ${`${ends}`.replace(/,\s*/, " to ")}`;
      return chip(text, () => form.set(name, []));
    }),
  );
  byId("filters").hidden = !(form.question.parameter("where") && data.info);
  const menu = byId("filter-column");
  const names = columns().map(({ name }) => name);
  if (menu.dataset.of === data.id) return;
  menu.dataset.of = data.id;
  menu.replaceChildren(
    new Option("Add a filter…", ""),
    ...names.map((name) => new Option(name, name)),
  );
  menu.onchange = () => openBuilder(form, menu.value);
  openBuilder(form, "");
}

async function openBuilder(form, name) {
  const builder = byId("filter-builder");
  byId("filter-column").value = name;
  builder.hidden = !name;
  if (!name) return;
  builder.replaceChildren(hint("Looking for its values…"));
  const { where, timezone } = form.question.options;
  const inForce = (where ?? []).map((each) => operand(each, name)).filter(Boolean);
  const choice = await choices(columnNamed(name), inForce, timezone?.[0]).catch(() =>
    bounds(inForce, ["", ""]),
  );
  if (byId("filter-column").value !== name) return;
  const close = () => {
    openBuilder(form, "");
    byId("filter-column").focus();
  };
  const apply = element("button", { className: "primary" }, "Apply");
  builder.replaceChildren(...choice.parts, apply, button("Cancel", close));
  builder.onsubmit = (event) => {
    event.preventDefault();
    const conditions = choice.read().map((each) => name + each);
    close();
    form.set("where", withConditions(form.question.options.where, name, conditions));
  };
}

/** Boxes to tick for labels and for a few numbers, and otherwise two ends. */
async function choices(column, inForce, zone) {
  const ask = async (statistic, options) => {
    const shared = { dataset: [data.id], x: [column.name], invalid: ["drop"] };
    return (await json(`v1/${statistic}`, { ...shared, ...options })).series[0];
  };
  if (column.kind === "number" || column.kind === "date") {
    const { min, max, distinct } = await ask("describe");
    if (column.kind === "date" || !distinct || distinct > FEW_NUMBERS)
      return bounds(
        inForce,
        [min, max].map((end) => position(end, column, zone).replaceAll(",", "")),
      );
  }
  const labels = [`${column.kind !== "number"}`];
  return ticks(inForce, await ask("pmf", { labels, max_points: [`${MOST_VALUES}`] }));
}

function bounds(inForce, extremes) {
  const boxes = [">", "<"].map((side, i) => {
    const value = inForce.find(([operator]) => operator[0] === side)?.[1] ?? "";
    return element("input", { type: "text", value, placeholder: extremes[i] });
  });
  return {
    parts: boxes.map((box, i) => element("label", {}, i ? "at most" : "at least", box)),
    read: () => boxes.flatMap(({ value }, i) => (value ? [(i ? "<=" : ">=") + value.trim()] : [])),
  };
}

function ticks(inForce, { points, missing, omitted }) {
  const counts = points.value.map((value, i) => [`${value}`, points.count[i]]);
  if (missing) counts.push(["", missing]);
  const boxes = counts.map(([value]) => {
    const checked = inForce.some(([, other]) => other === value);
    return element("input", { type: "checkbox", value, checked });
  });
  const lines = counts.map(([value, count], i) =>
    element("label", {}, boxes[i], value || "(missing)", element("small", {}, `${count}`)),
  );
  const sense = element("select", { ariaLabel: "Keep or leave out" });
  sense.append(new Option("Keep only", "="), new Option("Leave out", "!="));
  sense.value = inForce[0]?.[0] === "!=" ? "!=" : "=";
  const other = element("input", {
    type: "text",
    placeholder: "another value",
    ariaLabel: "Another value",
  });
  const chosen = () => [...boxes.filter((box) => box.checked), ...(other.value ? [other] : [])];
  return {
    parts: [sense, element("div", { className: "ticks" }, ...lines), ...(omitted ? [other] : [])],
    read: () => chosen().map(({ value }) => sense.value + value),
  };
}
