// Wires the page together. Every change ends in `refresh`.
import { CALLS } from "./calls.js";
import { field } from "./controls.js";
import { data, ensureStored, forget, remove } from "./dataset.js";
import { byId, element } from "./element.js";
import { Question } from "./question.js";
import { reportsOf, save, showResults } from "./results.js";
import { credentials, request } from "./service.js";

const EXTENSIONS = { svg: "svg", png: "png", csv: "csv", json: "json", "vega-lite": "vl.json" };

const spec = await request("openapi.json").then((response) => response.json(), fail);
const question = new Question(spec, (how) => refresh({ queued: how?.sliding || data.uploading }));
let running = null;
let isBehind = false;

/**
 * Asks again, and abandons any earlier request, so that no old answer can follow a new one.
 * With `queued` it waits for that request: a moving slider then shows charts all along its way.
 */
async function refresh({ queued } = {}) {
  isBehind = Boolean(queued && running);
  if (isBehind) return;
  running?.abort();
  const { signal } = (running = new AbortController());
  byId("results").ariaBusy = true;
  const outcome = {};
  await answer(outcome, signal).catch((error) => (outcome.error = error));
  if (signal.aborted) return;
  running = null;
  showResults(outcome);
  showCall();
  if (outcome.error?.kind === "unauthorized") askForKey();
  if (outcome.error?.kind?.endsWith("-file")) byId("reading").open = true;
  if (isBehind) return refresh();
  if (outcome.answer)
    question.follow(
      reportsOf(outcome.answer).flatMap(({ series }) => series),
      outcome.options,
    );
  byId("results").ariaBusy = false;
}

/** Fills in as much of `outcome` as can be had: the numbers may come where the chart does not. */
async function answer(outcome, signal) {
  await ensureStored(signal);
  question.useColumns(data.stored?.columns ?? []);
  if (question.parameter("dataset") && !data.stored) return;
  const { x = [], y = [], by } = (outcome.options = { ...question.options });
  const columns = [...y, x.join(", ")].filter(Boolean).join(" on ");
  outcome.description = `${question.name} chart${columns && ` of ${columns}`}${by ? `, by ${by.join(", ")}` : ""}`;
  outcome.answer = await (await ask(outcome.options, signal)).json();
  outcome.svg = await (await ask({ ...outcome.options, format: ["svg"] }, signal)).blob();
}

async function ask(options, signal) {
  const path = `v1/${question.name}`;
  const send = () => request(path, { ...datasetOption(), ...options }, { signal });
  return send().catch(async (error) => {
    if (error.kind !== "unknown-dataset" || signal.aborted) throw error;
    forget(); // It has expired, but the file is still at hand.
    await ensureStored(signal);
    return send();
  });
}

function datasetOption() {
  return question.parameter("dataset") ? { dataset: [data.stored.id] } : {};
}

function showCall() {
  const needsData = Boolean(question.parameter("dataset"));
  byId("call-card").hidden = needsData && !data.stored;
  if (byId("call-card").hidden) return;
  const fileName = needsData && byId("send-file").checked && data.file.name;
  byId("copy").textContent = "Copy";
  byId("call").textContent = CALLS[document.querySelector("[name=language]:checked").value]({
    path: `v1/${question.name}`,
    options: { ...(fileName ? data.options : datasetOption()), ...question.options },
    fileName,
    hasKey: "Authorization" in credentials,
  });
}

function fail(error) {
  byId("error").textContent = error.message;
}

function askForKey() {
  byId("access").hidden = false;
  byId("key").focus();
}

function takeFile(file) {
  Object.assign(data, { file, options: {} });
  showFileOptions();
  forget();
  refresh();
}

function showFileOptions() {
  const setter = (name) => (values) => {
    if (values.length) data.options[name] = values;
    else delete data.options[name];
    forget();
    refresh();
  };
  const parameters = spec.paths["/v1/datasets"].post.parameters.filter(
    ({ name }) => name !== "dataset",
  );
  byId("file-options").replaceChildren(
    ...parameters.map((each) => field(each, [], [], setter(each.name))),
  );
}

byId("choose").onclick = () => byId("file").click();
byId("file").onchange = ({ target }) => {
  takeFile(target.files[0]);
  target.value = ""; // So that the same file can be chosen again after an edit.
};
byId("sample").onclick = () =>
  request("playground/trips.csv").then(
    async (sample) => takeFile(new File([await sample.blob()], "trips.csv")),
    fail,
  );
byId("delete").onclick = () => remove().then(refresh, fail);
document.ondragover =
  document.ondragleave =
  document.ondrop =
    (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", event.type === "dragover");
      if (event.type === "drop") takeFile(event.dataTransfer.files[0]);
    };
byId("access").onsubmit = (event) => {
  event.preventDefault();
  credentials.Authorization = `Bearer ${byId("key").value.trim()}`;
  byId("access").hidden = true;
  byId("choose").focus();
  checkKey().then((isAccepted) => isAccepted && refresh());
};
byId("languages").onchange = byId("send-file").onchange = showCall;
byId("copy").onclick = async () => {
  getSelection().selectAllChildren(byId("call"));
  try {
    await navigator.clipboard.writeText(byId("call").textContent);
    byId("copy").textContent = "Copied";
  } catch {
    byId("copy").textContent = "Selected: press Ctrl+C"; // There is no clipboard over plain HTTP.
  }
};
for (const [format, extension] of Object.entries(EXTENSIONS)) {
  const onclick = () =>
    ask({ ...question.options, format: [format] }, new AbortController().signal).then(
      async (response) => {
        save(await response.blob(), `${question.name}.${extension}`);
        showCall();
      },
      fail,
    );
  byId("downloads").append(element("button", { className: "link", onclick }, format));
}

/** Asked before any upload, which a refusal would cut off. */
async function checkKey() {
  const cheapest = { parameters: ['{"mu": 0, "sigma": 1}'], at: ["0"] };
  const outcome = await request("v1/distribution", cheapest).catch((error) => error);
  if (outcome.kind !== "unauthorized") return true;
  if ("Authorization" in credentials) fail(new Error("The service does not know that key."));
  askForKey();
  return false;
}

showFileOptions();
checkKey();
