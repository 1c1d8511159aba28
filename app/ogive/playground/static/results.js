// The chart or the profile, its warnings and its numbers.
import { findPanels } from "./drag.js";
import { byId, element } from "./element.js";
import { seriesName } from "./numbers.js";

/** `summary` holds several reports, and any other answer is one. */
export const reportsOf = (answer) =>
  !answer ? [] : answer.results ? Object.values(answer.results) : [answer];

/** An SVG as a document of its own, which is only read and never shown. */
export function parsed(blob) {
  return new Promise((resolve) => {
    const [reader, url] = [new XMLHttpRequest(), URL.createObjectURL(blob)];
    reader.open("GET", url);
    reader.onloadend = () => {
      URL.revokeObjectURL(url);
      resolve(reader.responseXML);
    };
    reader.send();
  });
}

/** As an image, the SVG can run nothing and fetch nothing. */
export function showChart({ image, svg, options }, statistic) {
  const chart = byId("chart");
  byId("figure").hidden = !image;
  findPanels(svg);
  if (!image) return;
  const { x = [], y = [], by } = options;
  const columns = [...y, x.join(", ")].filter(Boolean).join(" on ");
  const subject = `${columns && ` of ${columns}`}${by ? `, by ${by.join(", ")}` : ""}`;
  URL.revokeObjectURL(chart.src);
  chart.src = URL.createObjectURL(image);
  chart.alt = `${statistic} chart${subject}. Its numbers follow.`;
}

export function showWarnings(reports, messages) {
  const texts = new Set(reports.flatMap(caveats));
  const items = [...texts].map((text) =>
    element("li", { className: "warning" }, ...messages.worded(text)),
  );
  byId("warnings").replaceChildren(...items);
}

function caveats({ statistic, series, warnings }) {
  const about = (one, message) =>
    one && series.length > 1 ? `${seriesName(one)}: ${message}` : message;
  // A profile shows those of a column on its card.
  const own = warnings.filter((warning) => statistic !== "profile" || warning.series == null);
  return [
    ...own.map((warning) => about(series[warning.series], warning.message)),
    ...series.filter((one) => one.reason).map((one) => about(one, one.reason.message)),
  ];
}
