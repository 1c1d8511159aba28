// An answer as tables: one of the series' own fields, then one for each point set or list.
import { columnNamed } from "./data.js";
import { button, element, hint } from "./element.js";
import { position, written } from "./value_text.js";

const MOST_SERIES = 40;
const MOST_ROWS = 500;
const READ_BY_SERIES = ["describe", "boxplot", "fit", "compare", "profile"];
const WORDS = { p_value: "p-value", std: "standard deviation", std_error: "standard error" };
/** What each check of a model asks, and what a small p-value means. */
const CHECKS = {
  linearity: ["Is the relation straight?", "No: the residuals curve"],
  normality: ["Are the residuals normal?", "No: they are skewed or heavy-tailed"],
  homoscedasticity: ["Is the spread even?", "No: it changes with the predictors"],
  independence: ["Are the rows independent?", "No: neighbouring rows are alike"],
};
const opened = new Set(["coefficients", "terms"]);

const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);
const isPointSet = (value) => isObject(value) && Object.values(value).some(Array.isArray);
const isTable = (value) => isPointSet(value) || (Array.isArray(value) && value.some(isObject));
const inWords = (path) =>
  path
    .split(".")
    .map((name) => (Object.hasOwn(WORDS, name) ? WORDS[name] : name.replaceAll("_", " ")))
    .join(": ");

export function seriesName({ column, group, family, label }) {
  const keys = Object.values(group).map((key) => key ?? "(missing)");
  return [column, ...keys, family, label].filter(Boolean).join(" · ");
}

/** The table that holds an answer's chief numbers, by the name that CSV knows it. */
export function mainTable({ statistic, series = [] }) {
  if (series.some((each) => each.coefficients?.length)) return "coefficients";
  const hasPoints = series.some((each) => records(each.points).length);
  return READ_BY_SERIES.includes(statistic) || !hasPoints ? "series" : "points";
}

/** `positions` has the patterns of the fields that lie on x and on y. */
export function tables(report, options, positions, saveTable) {
  const { statistic, series } = report;
  const shown = series.slice(0, MOST_SERIES);
  const write = writer(options, positions);
  const fields = shown.map((each) => {
    const { column, group, reason, checks, ...rest } = each;
    const cells = flat(rest).filter(([, value]) => [value].flat().some((item) => item != null));
    const named = cells.map(([name, value]) => [inWords(name), write(each, "series", name, value)]);
    return new Map([...named, ...verdicts(checks)]);
  });
  const names = new Set(fields.flatMap((each) => [...each.keys()]));
  const rows = [...names].map((name) => [name, ...fields.map((each) => each.get(name) ?? "—")]);
  const parts = new Set(
    shown.flatMap((each) => Object.keys(each).filter((name) => isTable(each[name]))),
  );
  return [
    table(statistic, [statistic, ...shown.map(seriesName)], rows),
    footer(series.length, MOST_SERIES, "series", () => saveTable("series")),
    ...[...parts].flatMap((name) => part(name, shown, write, saveTable)),
  ];
}

/** Nested fields get dotted names, as in CSV. */
function flat(object, prefix = "") {
  return Object.entries(object).flatMap(([name, value]) => {
    if (isTable(value)) return [];
    return isObject(value) ? flat(value, `${prefix}${name}.`) : [[prefix + name, value]];
  });
}

function verdicts(checks) {
  return Object.entries(checks ?? {}).flatMap(([name, test]) => {
    if (test?.p_value == null) return [];
    const [question, failure] = CHECKS[name] ?? [inWords(name), "Fails"];
    const verdict = test.p_value < 0.05 ? failure : "No sign against it";
    return [[question, `${verdict} (p = ${written(Number(test.p_value.toPrecision(2)))})`]];
  });
}

/** Writes a series' field: as a date where it is a position on dates, or as a level's name. */
function writer(options, positions = {}) {
  const patterns = Object.entries(positions).map(([role, text]) => {
    const choices = text.replaceAll(".", "\\.").replaceAll("*", ".*").replaceAll("?", ".");
    return [role, new RegExp(`^(${choices.replaceAll(" ", "|")})$`)];
  });
  return (series, part, name, value) => {
    const levels = series.predictors?.length === 1 && series.factors?.[0]?.levels;
    if (name === "x" && levels) return levels[value] ?? written(value);
    const [role] =
      patterns.find(([, each]) =>
        [name, `${part}:${name}`, `${name}.0`].some((text) => each.test(text)),
      ) ?? [];
    if (!role || options[role === "x" ? "transform" : "y_transform"]) return written(value);
    const column = role === "x" && positions.y ? options.x?.[0] : series.column;
    return position(value, columnNamed(column), options.timezone?.[0]);
  };
}

function part(name, series, write, saveTable) {
  const rows = series.flatMap((each) => records(each[name]).map((row) => [each, row]));
  if (!rows.length) return [];
  const summary = element("summary", {}, `${inWords(name)} (${rows.length})`);
  const details = element("details", { open: opened.has(name) }, summary);
  // Filled only when open, so that a slider does not rebuild tables that nobody sees.
  details.ontoggle = () => {
    opened[details.open ? "add" : "delete"](name);
    if (!details.open || details.children.length > 1) return;
    const shown = rows.slice(0, MOST_ROWS).map(([each, row]) => [each, new Map(flat(row))]);
    const known = shown.flatMap(([, row]) => [...row.keys()].filter((key) => row.get(key) != null));
    const keys = [...new Set(known)];
    const skip = series.length > 1 ? 0 : 1;
    const cells = shown.map(([each, row]) =>
      [seriesName(each), ...keys.map((key) => write(each, name, key, row.get(key)))].slice(skip),
    );
    details.append(
      table(name, ["series", ...keys.map(inWords)].slice(skip), cells),
      footer(rows.length, MOST_ROWS, "rows", () => saveTable(name)),
    );
  };
  details.ontoggle();
  return [details];
}

export function records(set) {
  if (!isPointSet(set)) return Array.isArray(set) ? set : [];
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
      element("th", { scope: "row" }, first),
      ...rest.map((value) => element("td", {}, value)),
    ),
  );
  const whole = element("table", {}, element("thead", {}, head), element("tbody", {}, ...body));
  const properties = { className: "scroll", tabIndex: 0, role: "region", ariaLabel: name };
  return element("div", properties, whole);
}

function footer(count, most, things, save) {
  const text = count > most && `These are the first ${most} of ${count} ${things}. CSV has all. `;
  return hint(text, button("Save this table as CSV", save));
}
