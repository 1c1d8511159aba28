// Wires the page together. Every change ends in `refresh`.
import { fragment, readAddress } from "./address.js";
import { answer, ask, chartWidth, dark, datasetOption } from "./answers.js";
import { CALLS } from "./calls.js";
import {
  SAMPLE,
  canStore,
  checkAccess,
  columns,
  data,
  describe,
  isShare,
  isUploading,
  listSources,
  prepare,
  use,
} from "./data.js";
import { DataCard } from "./data_card.js";
import { enableDragging, showDragging } from "./drag.js";
import { button, byId, copy, save } from "./element.js";
import { showFilters } from "./filters.js";
import { Form } from "./form.js";
import { Messages } from "./messages.js";
import { mainTable, tables } from "./numbers.js";
import { showProfile } from "./profile.js";
import { Question } from "./question.js";
import { reportsOf, showChart, showWarnings } from "./results.js";
import { Problem, address, credentials, json } from "./service.js";

const EXTENSIONS = {
  svg: "svg",
  png: "png",
  html: "html",
  csv: "csv",
  json: "json",
  "vega-lite": "vl.json",
};
const CHARTS = ["svg", "png", "html", "vega-lite"];

const messages = new Messages((name) => {
  if (question.parameters.some((each) => each.name === name))
    return (values) => form.set(name, values);
  const reading = data.name && card.parameters.find((each) => each.name === name);
  if (!reading) return null;
  const kept = () => (reading.schema.type === "array" && data.reading[name]) || [];
  return (values) => card.read(name, [...kept(), ...values]);
});
const spec = await json("openapi.json").catch((error) => {
  messages.show(error, null, [button("Try again", () => location.reload(), "")]);
  return new Promise(() => {}); // Nothing works without it.
});
const question = new Question(spec);
const form = new Form(question, refresh);
const card = new DataCard(spec, { question, refresh, fail: (error) => fail(error, "data") });
let running = null;
let waiting = null;
let shown = {};
let expiry;

/**
 * Asks again, and abandons any earlier request, so that no old answer can follow a new one.
 * A moving slider waits for that request instead, so that charts appear while it moves.
 */
async function refresh(how = {}) {
  waiting = how.isSliding && running ? how : null;
  if (waiting) return;
  running?.abort();
  const { signal } = (running = new AbortController());
  byId("results").ariaBusy = true;
  const outcome = { width: chartWidth(), cause: how.cause, isSliding: how.isSliding };
  try {
    await prepare();
    if (signal.aborted) return;
    if (how.isReread) question.keepOnly(columns().map(({ name }) => name));
    fitForm();
    if (data.id || !question.needsData) await answer(question, outcome, signal);
  } catch (error) {
    outcome.error = error;
  }
  if (signal.aborted) return;
  running = null;
  // All the moves of one slider are one step of the history.
  updateHistory(how.isSameStep || (how.isSliding && shown.isSliding && shown.cause === how.cause));
  show((shown = outcome));
  if (waiting) return refresh(waiting);
  form.follow(
    reportsOf(outcome.answer).flatMap(({ series }) => series),
    outcome.options,
  );
  byId("results").ariaBusy = false;
}

/** Rebuilds the controls if the columns have changed, or the page has chosen another statistic. */
function fitForm() {
  const subject = JSON.stringify(columns());
  if (form.subject !== subject || byId("statistic").value !== question.name) form.show();
  form.subject = subject;
}

function updateHistory(isSameStep) {
  const hasData = data.id || data.name;
  const isEmpty = !hasData && question.needsData;
  const hash = isEmpty ? "" : fragment(data, question.name, question.options);
  const state = { chosen: question.chosen, adopted: question.adopted };
  const method = isSameStep || hash === location.hash ? "replaceState" : "pushState";
  history[method](state, "", hash || location.pathname);
}

function show(outcome) {
  const { answer, error, options } = outcome;
  const reports = reportsOf(answer);
  if (answer?.statistic === "profile") question.noteFlags(answer.series);
  // While a file cannot be read, the controls keep the columns that it had.
  if (data.info || !data.name || byId("statistic").value !== question.name) fitForm();
  form.update(outcome.isSliding && outcome.cause);
  card.show();
  showFilters(form);
  showChart(outcome, question.name);
  showDragging(question);
  showProfile(answer?.statistic === "profile" ? answer : null, messages, openChart);
  showWarnings(reports, messages);
  byId("to-profile").hidden = question.name === "profile";
  byId("empty").hidden = Boolean(answer || error);
  byId("numbers-card").hidden = byId("downloads").hidden = !answer;
  for (const format of CHARTS) byId(`save-${format}`).hidden = Boolean(error);
  const positions = (report) => question.statistics.get(report.statistic)["x-positions"];
  const saveTable = (table) => download("csv", table);
  byId("numbers").replaceChildren(
    ...reports.flatMap((report) => tables(report, options, positions(report), saveTable)),
  );
  showCall();
  fail(error, data.info || outcome.cause !== undefined ? outcome.cause : "data");
  byId("no-chart").hidden = !error || Boolean(answer) || byId("chart-error").hasChildNodes();
  clearTimeout(expiry);
  const left = new Date(data.info?.expires_at) - Date.now();
  if (left > 0 && left < 2 ** 31) expiry = setTimeout(expire, left);
}

/** The file is not stored again until the user asks for something. */
function expire() {
  data.info = null;
  card.show();
  showCall();
  fail(new Problem("expired", "The stored data has expired."), "data");
}

/** Shows an error with buttons that may mend it. Without an error, clears the last one. */
function fail(error, cause) {
  const retry = (text) => button(text, () => start({ isSameStep: true }), "");
  const actions = [];
  card.awaitsFile = error?.kind === "needs-file" || (error?.kind === "expired" && !canStore());
  if (card.awaitsFile) {
    actions.push(button("Choose the file again", () => byId("file").click(), ""));
    cause = "data";
  } else if (error?.kind === "expired") actions.push(retry("Store it again"));
  else if (error?.kind === "unauthorized") return askForKey();
  else if (error && error.kind !== "withdrawn" && !(error.status < 500))
    actions.push(retry("Try again"));
  if (error?.kind?.endsWith("-file")) byId("reading").open = true;
  messages.show(error, cause, actions);
}

function askForKey() {
  const hadKey = "Authorization" in credentials;
  delete credentials.Authorization;
  byId("key-error").textContent = hadKey ? "The service does not accept that key." : "";
  messages.show(null);
  showCall();
  byId("access").hidden = false;
  byId("key").focus();
}

function openChart(statistic, columns) {
  question.name = statistic;
  for (const [name, values] of Object.entries(columns)) question.set(name, values);
  form.show();
  refresh().then(() => byId("canvas").scrollIntoView({ block: "nearest" }));
}

function showCall() {
  const isHidden = !shown.answer || !byId("access").hidden || (question.needsData && !data.info);
  byId("call-card").hidden = isHidden;
  if (isHidden) return;
  byId("send-file").parentNode.hidden = !(question.needsData && data.name);
  const fileName = question.needsData && byId("send-file").checked && data.name;
  const { chart, ...options } = shown.options;
  byId("copy").textContent = "Copy";
  byId("call").textContent = CALLS[document.querySelector("[name=language]:checked").value]({
    path: `v1/${question.name}`,
    options: { ...(fileName ? data.reading : datasetOption(question)), ...options },
    fileName,
    fileUrl: fileName && data.isSample && address(SAMPLE),
    hasKey: "Authorization" in credentials,
  });
}

async function download(format, table) {
  const { chart, ...options } = shown.options;
  const isChart = CHARTS.includes(format);
  const extra = {
    format: [format],
    ...(table && { table: [table] }),
    ...(isChart && chart && { chart }),
  };
  try {
    const blob = await (await ask(question, { ...options, ...extra })).blob();
    save(blob, `${question.name}${table ? `-${table}` : ""}.${EXTENSIONS[format]}`);
    updateHistory(true);
    show(shown);
  } catch (error) {
    fail(error);
  }
}

/** Shows what the address says. A file that is still at hand is kept. */
function followAddress() {
  const { source, statistic, options } = readAddress();
  const isSameFile = source.name === data.name && data.file;
  const isSameReading = JSON.stringify(source.reading) === JSON.stringify(data.reading);
  if (
    source.id !== data.id &&
    !(source.name && source.name === data.name && isSameReading && data.id)
  ) {
    const isAgain = source.name && source.name === data.name;
    use({ ...source, file: isSameFile || null, replaces: isAgain ? data.id : null });
  }
  question.restore(statistic, options, history.state);
  form.subject = null;
  card.showReading();
  return start({ isSameStep: true });
}

/** The key is checked before any upload, which a refusal would cut off. A share needs none. */
async function start(how) {
  byId("results").ariaBusy = true;
  try {
    if (!isShare()) {
      await checkAccess();
      const listed = listSources().then(() => card.showSources());
      if (data.id && !data.name) await listed; // The address may name a source.
    }
  } catch (error) {
    if (isUploading()) return;
    show((shown = { error }));
    byId("results").ariaBusy = false;
    return;
  }
  await refresh(how);
}

byId("access").onsubmit = (event) => {
  event.preventDefault();
  credentials.Authorization = `Bearer ${byId("key").value.trim()}`;
  byId("key").value = "";
  byId("access").hidden = true;
  byId("choose").focus();
  start({ isSameStep: true });
};
byId("to-profile").onclick = () => openChart("profile", {});
byId("languages").onchange = byId("send-file").onchange = showCall;
byId("copy").onclick = async ({ target }) => {
  // The dataset may be gone by now, and the call with it.
  if (question.needsData && !byId("send-file").checked) {
    await describe(data.id).catch(() => (data.info = null));
    if (!data.info) await refresh({ isSameStep: true });
  }
  if (!byId("call-card").hidden) copy(byId("call"), target);
};
for (const format of Object.keys(EXTENSIONS)) {
  const table = () => (format === "csv" ? mainTable(shown.answer) : undefined);
  const link = button(format, () => download(format, table()));
  byId("downloads").append(Object.assign(link, { id: `save-${format}` }));
}
const redraw = () => shown.image && refresh({ isSameStep: true });
dark.onchange = redraw;
onresize = () => !running && Math.abs(chartWidth() - shown.width) > 24 && redraw();
onpopstate = followAddress;
enableDragging(form);
followAddress();
