// The data in use: a file and the dataset that holds it, a source, or a shared dataset.
import { byId } from "./element.js";
import { Problem, json, request, store } from "./service.js";
import { entryOf, remember, remove } from "./stored.js";

export const SAMPLE = "playground/trips.csv";

const NOTHING = {
  id: null,
  name: "",
  file: null, // Lost on a reload.
  isSample: false,
  reading: {},
  replaces: null, // The id of a copy to delete once this file is stored.
  info: null, // What the service says of it: at least its columns.
};
export const data = { ...NOTHING, sources: [] };
let upload = null;

export const isShare = () => Boolean(data.id?.startsWith("share-"));
export const isSource = () => data.sources.some(({ name }) => name === data.id);
export const isUploading = () => Boolean(upload);
export const canStore = () => Boolean(data.file || data.isSample);
export const columns = () => data.info?.columns ?? [];
export const columnNamed = (name) => columns().find((column) => column.name === name);

/** Switches to other data. What was stored for the old data stays, unless it is `discard`ed first. */
export function use(properties) {
  upload?.controller.abort();
  upload = null;
  byId("progress").hidden = true;
  Object.assign(data, NOTHING, properties);
}

/** Deletes the copy that this browser stored, unless a shared link depends on it. */
export async function discard(id) {
  const entry = entryOf(id);
  // If this fails, the copy stays in the list of stored files.
  if (entry?.isUpload && !entry.share) await remove(id).catch(() => {});
}

/** Learns the data's columns, and stores the file if that is still to do. */
export async function prepare() {
  if (data.info) return;
  if (data.id) {
    const { id } = data;
    const info = await describe(id).catch(unlessStorable);
    if (data.id === id) Object.assign(data, { info, id: info && id });
  }
  if (data.id || !data.name) return;
  if (!canStore()) throw gone();
  await (upload ??= startUpload()).done;
}

/** The dataset has expired, or someone deleted it. Null where the file is still at hand. */
export function unlessStorable(error) {
  if (error.kind !== "unknown-dataset") throw error;
  if (canStore()) return null;
  throw gone();
}

function gone() {
  const message = isShare()
    ? "This link no longer works: its data has expired, or its owner has withdrawn it."
    : !data.name
      ? "The service has no such data. It has expired or was deleted, or it belongs to another key."
      : data.id
        ? `The stored copy of ${data.name} has expired or was deleted, or it belongs to another key.`
        : `To read ${data.name} in another way, the page needs the file once more.`;
  return new Problem(isShare() ? "withdrawn" : "needs-file", message);
}

export async function describe(id) {
  const source = data.sources.find(({ name }) => name === id);
  if (source?.problem) throw new Problem("source-unavailable", source.problem, 502);
  if (!id.startsWith("share-")) return source ?? json(`v1/datasets/${encodeURIComponent(id)}`);
  // A share can only be queried.
  const profile = await json("v1/profile", { dataset: [id] });
  const asColumn = ({ column, kind, type }) => ({
    name: column,
    kind: kind.replace("label", "text"),
    type,
  });
  return { source: profile.source, columns: profile.series.map(asColumn) };
}

function startUpload() {
  const controller = new AbortController();
  const done = send(controller.signal).finally(() => {
    if (controller.signal.aborted) return;
    upload = null;
    byId("progress").hidden = true;
  });
  return { controller, done };
}

async function send(signal) {
  const { name, reading, replaces } = data;
  const progress = Object.assign(byId("progress"), { hidden: false, value: 0 });
  byId("source").textContent = `Uploading ${name}…`;
  const file = data.file ?? new File([await (await request(SAMPLE)).blob()], name);
  await file.slice(0, 1).arrayBuffer().catch(changedOnDisk);
  await discard(replaces); // First, as the quota may not hold both.
  const info = await store(file, reading, signal, (share) => {
    // Once all is sent the service reads the file, for a time that is not known.
    if (share < 1) progress.value = share;
    else progress.removeAttribute("value");
  }).catch(explainCutOff);
  remember({ id: info.id, name, expires: info.expires_at, isUpload: true });
  if (signal.aborted) await discard(info.id);
  else Object.assign(data, { id: info.id, info });
}

function changedOnDisk() {
  const message = `${data.name} has been changed or moved since you chose it.`;
  throw new Problem("needs-file", message);
}

/** A browser reports no answer where the service refuses an upload before its end. */
async function explainCutOff(error) {
  if (error.kind !== "no-answer") throw error;
  await checkAccess();
  const message = "The upload was cut off. The file may be larger than this service takes.";
  throw new Problem("cut-off", message);
}

/** The cheapest call that tells whether the service is there, and takes the key. */
export const checkAccess = () =>
  request("v1/distribution", { parameters: ['{"mu": 0, "sigma": 1}'], at: ["0"] });

/** A source that is slow or down must not keep the user from a file. */
export async function listSources() {
  data.sources = (await json("v1/sources").catch(() => ({ sources: [] }))).sources;
}
