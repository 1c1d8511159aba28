// The right-hand side of the page: the chart, its numbers, and what went wrong.
import { byId, element } from "./element.js";
import { seriesName, tables } from "./numbers.js";

/** `summary` holds several reports, and any other answer is one. */
export const reportsOf = (answer) => (answer.results ? Object.values(answer.results) : [answer]);

export function showResults({ answer, svg, error, description }) {
  const reports = answer ? reportsOf(answer) : [];
  byId("error").textContent = error?.message ?? "";
  byId("empty").hidden = Boolean(answer || error);
  byId("numbers-card").hidden = !answer;
  byId("numbers").replaceChildren(...reports.flatMap(tables));
  byId("warnings").replaceChildren(
    ...[...new Set(reports.flatMap(caveats))].map((text) => element("li", {}, text)),
  );

  // As an image, the SVG can run nothing and fetch nothing.
  const chart = byId("chart");
  byId("figure").hidden = !svg;
  if (svg) {
    URL.revokeObjectURL(chart.src);
    Object.assign(chart, {
      src: URL.createObjectURL(svg),
      alt: `${description}. Its numbers follow.`,
    });
  }
}

function caveats({ series, warnings }) {
  const about = (one, message) =>
    one && series.length > 1 ? `${seriesName(one)}: ${message}` : message;
  return [
    ...warnings.map((warning) => about(series[warning.series], warning.message)),
    ...series.filter((one) => one.reason).map((one) => about(one, one.reason.message)),
  ];
}

export function save(blob, name) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  URL.revokeObjectURL(link.href);
}
