// An answer as tables: one of the series' own fields, then one for each point set or list.
import { element } from "./element.js";

const MOST_SERIES = 40;
const MOST_ROWS = 500;
const opened = new Set(["coefficients"]);

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const isPointSet = (value) => isObject(value) && Object.values(value).some(Array.isArray);
const isTable = (value) => isPointSet(value) || (Array.isArray(value) && value.some(isObject));

export function seriesName({ column, group, family }) {
  const keys = Object.values(group).map((key) => key ?? "(missing)");
  return [column, ...keys, family].filter(Boolean).join(" · ");
}

export function tables({ statistic, series }) {
  const shown = series.slice(0, MOST_SERIES);
  const fields = shown.map(({ column, group, reason, ...rest }) => new Map(scalars(rest)));
  const rows = [...new Set(fields.flatMap((each) => [...each.keys()]))]
    .map((name) => [name, ...fields.map((each) => each.get(name))])
    .filter(([, ...values]) => values.flat().some((value) => value != null));
  const parts = new Set(
    shown.flatMap((each) => Object.keys(each).filter((name) => isTable(each[name]))),
  );
  return [
    table(statistic, [statistic, ...shown.map(seriesName)], rows),
    ...omission(series.length, MOST_SERIES, "series"),
    ...[...parts].flatMap((name) => part(name, shown)),
  ];
}

/** Nested fields get dotted names, as in CSV. */
function scalars(object, prefix = "") {
  return Object.entries(object).flatMap(([name, value]) =>
    isTable(value)
      ? []
      : isObject(value)
        ? scalars(value, `${prefix}${name}.`)
        : [[prefix + name, value]],
  );
}

function part(name, series) {
  const rows = series.flatMap((each) =>
    records(each[name]).map((row) => ({ series: seriesName(each), ...row })),
  );
  if (!rows.length) return [];
  const header = Object.keys(rows[0]).slice(series.length > 1 ? 0 : 1);
  const details = element(
    "details",
    { open: opened.has(name) },
    element("summary", {}, `${name} (${rows.length})`),
  );
  // Filled only when open, so that a slider does not rebuild tables that nobody sees.
  details.ontoggle = () => {
    opened[details.open ? "add" : "delete"](name);
    if (!details.open || details.children.length > 1) return;
    const cells = rows.slice(0, MOST_ROWS).map((row) => header.map((key) => row[key]));
    details.append(table(name, header, cells), ...omission(rows.length, MOST_ROWS, "rows"));
  };
  details.ontoggle();
  return [details];
}

function records(set) {
  if (!isPointSet(set)) return set ?? [];
  const columns = Object.entries(set).filter(([, values]) => values?.length);
  const row = (_, i) => Object.fromEntries(columns.map(([name, values]) => [name, values[i]]));
  return columns[0]?.[1].map(row) ?? [];
}

function table(name, header, rows) {
  const head = element("tr", {}, ...header.map((text) => element("th", { scope: "col" }, text)));
  const body = rows.map(([first, ...rest]) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, written(first)),
      ...rest.map((value) => element("td", {}, written(value))),
    ),
  );
  const whole = element("table", {}, element("thead", {}, head), element("tbody", {}, ...body));
  return element(
    "div",
    { className: "scroll", tabIndex: 0, role: "region", ariaLabel: name },
    whole,
  );
}

function omission(count, most, things) {
  const text = `These are the first ${most} of ${count} ${things}. The JSON has them all.`;
  return count > most ? [element("p", { className: "hint" }, text)] : [];
}

/** Six significant digits, but every digit before the point. */
function written(value) {
  if (Array.isArray(value))
    return (
      value.slice(0, MOST_ROWS).map(written).join(", ") + (value.length > MOST_ROWS ? ", …" : "")
    );
  if (typeof value !== "number") return String(value ?? "—");
  const size = Math.abs(value);
  if (size && (size < 1e-4 || size >= 1e16)) return Number(value.toPrecision(6)).toExponential();
  return String(size >= 1e5 ? Math.round(value) : Number(value.toPrecision(6)));
}
