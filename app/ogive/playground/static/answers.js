// Asking the service the page's question.
import { chartOptions } from "./controls.js";
import { data, prepare, unlessStorable } from "./data.js";
import { byId } from "./element.js";
import { parsed } from "./results.js";
import { request } from "./service.js";

/** The footnote of a chart whose view the service chose. */
const CHOSEN_VIEW = /Drawn with (\w+)=([^:]+):/g;

export const dark = matchMedia("(prefers-color-scheme: dark)");
export const chartWidth = () => Math.max(Math.min(byId("canvas").clientWidth, 1000), 240);

/** If the dataset has expired and the file is at hand, it is stored again. */
export async function ask(question, options, signal) {
  const path = `v1/${question.name}`;
  const send = () => request(path, { ...datasetOption(question), ...options }, { signal });
  const asked = data.id;
  return send().catch(async (error) => {
    if (signal?.aborted) throw error;
    if (error.kind === "unknown-dataset" && data.id === asked) data.info = null;
    unlessStorable(error);
    await prepare();
    return send();
  });
}

export const datasetOption = (question) => (question.needsData ? { dataset: [data.id] } : {});

/** Fills in as much of `outcome` as can be had: the numbers may come where the chart does not. */
export async function answer(question, outcome, signal) {
  const numbers = async () => {
    outcome.options = question.options;
    const { chart, ...options } = outcome.options;
    outcome.answer = await (await ask(question, options, signal)).json();
  };
  await numbers();
  if (question.name === "profile") return;
  const fit = { width: chartWidth(), theme: dark.matches ? "dark" : "light" };
  const chart = [JSON.stringify({ ...chartOptions(outcome.options), ...fit })];
  const response = await ask(question, { ...outcome.options, chart, format: ["svg"] }, signal);
  outcome.image = await response.blob();
  outcome.svg = await parsed(outcome.image);

  // The controls, the numbers and the call follow the chart to the view that a long tail needs.
  const footnotes = [...outcome.svg.querySelectorAll(".role-mark text")].map((t) => t.textContent);
  const chosen = [...(footnotes.at(-1) ?? "").matchAll(CHOSEN_VIEW)];
  const isOneChart = !outcome.answer.results && outcome.options.x?.length === 1;
  if (signal.aborted || !isOneChart || !chosen.length) return;
  for (const [, name, value] of chosen) if (question.parameter(name)) question.adopt(name, value);
  await numbers();
}
