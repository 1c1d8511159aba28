// A file's first page: a card for each column, which leads to its chart.
import { columnNamed } from "./data.js";
import { button, byId, count, element, hint } from "./element.js";
import { records } from "./numbers.js";
import { position } from "./value_text.js";

const MOST_CARDS = 200;
const MOST_LABELS = 5;
const FEW_NUMBERS = 12;

/** `open` takes a statistic's name and its columns. */
export function showProfile(report, messages, open) {
  const series = report?.series ?? [];
  const kinds = new Map(series.map(({ column, kind }) => [column, kind]));
  const cards = series.slice(0, MOST_CARDS).map((each, i) => {
    const warnings = report.warnings.filter((warning) => warning.series === i);
    const partner = each.associations?.[0]?.column;
    const together = () => open(...pairChart([each.column, partner], kinds));
    return element(
      "li",
      {},
      card(each, open),
      partner && hint("Goes with ", button(partner, together)),
      ...warnings.map(({ message }) =>
        element("p", { className: "warning" }, ...messages.worded(message)),
      ),
    );
  });
  if (series.length > MOST_CARDS)
    cards.push(hint(`And ${count(series.length - MOST_CARDS, "more column")}.`));
  byId("profile").replaceChildren(...cards);
}

function card(series, open) {
  const { column, group, kind, missing, distinct, min, median, max } = series;
  const isBinned = ["number", "date"].includes(kind);
  const statistic = isBinned && (kind === "date" || distinct > FEW_NUMBERS) ? "histogram" : "pmf";
  const facts = [kind, distinct != null && `${distinct} distinct`, missing && `${missing} missing`];
  const points = records(series.points);
  const at = (value) => position(value, columnNamed(column));
  const made = button("", () => open(statistic, { x: [column] }), "column");
  made.append(
    element("strong", {}, [column, ...Object.values(group)].join(" · ")),
    element("small", {}, facts.filter(Boolean).join(" · ")),
    points[0]?.label == null ? bars(points) : labels(points.slice(0, MOST_LABELS), series.n),
    isBinned && min != null
      ? element("small", {}, `${at(min)} to ${at(max)}, median ${at(median)}`)
      : "",
  );
  return made;
}

function bars(points) {
  const tallest = Math.max(...points.map((point) => point.count));
  const each = points.map((point) => {
    const bar = element("span");
    bar.style.height = point.count ? `max(1px, ${(100 * point.count) / tallest}%)` : "0";
    return bar;
  });
  return element("span", { className: "bars" }, ...each);
}

function labels(points, n) {
  const lines = points.map((point) => {
    const percent = (100 * point.count) / n;
    const share = element("small", {}, `${percent.toFixed(percent < 1 ? 1 : 0)}%`);
    const line = element("span", {}, element("span", {}, point.label), share);
    line.style.backgroundSize = `${percent}% 100%`;
    return line;
  });
  return element("span", { className: "labels" }, ...lines);
}

function pairChart(pair, kinds) {
  const isNumber = (name) => ["number", "date"].includes(kinds.get(name));
  const [numbers, others] = [pair.filter(isNumber), pair.filter((name) => !isNumber(name))];
  if (numbers.length === 1) return ["boxplot", { x: numbers, by: others }];
  const [y, x] = kinds.get(pair[0]) === "date" ? [...pair].reverse() : pair;
  return [numbers.length ? "smooth" : "crosstab", { x: [x], y: [y] }];
}
