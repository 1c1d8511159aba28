// The chosen file, and the dataset that the service holds for it.
import { byId } from "./element.js";
import { request, store } from "./service.js";

export const data = { file: null, options: {}, stored: null, uploading: false };

/** Stores the file unless that is done. It is stored anew after `forget`. */
export async function ensureStored(signal) {
  if (data.stored || !data.file) return;
  data.uploading = true;
  const progress = byId("progress");
  Object.assign(progress, { hidden: false, value: 0 });
  byId("source").textContent = `Uploading ${data.file.name}…`;
  try {
    data.stored = await store(data.file, data.options, signal, (share) => {
      // Once all is sent the service reads the file, for a time that is not known.
      if (share < 1) progress.value = share;
      else progress.removeAttribute("value");
    });
  } finally {
    if (!signal.aborted) settle();
  }
}

export function forget() {
  data.stored = null;
  settle();
}

export async function remove() {
  await request(`v1/datasets/${data.stored.id}`, {}, { method: "DELETE" }).catch((error) => {
    if (error.kind !== "unknown-dataset") throw error;
  });
  data.file = null;
  forget();
}

/** No upload is under way any more. */
function settle() {
  data.uploading = false;
  const { file, stored } = data;
  const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
  const size = stored
    ? `${count(stored.source.rows, "row")}, ${count(stored.columns.length, "column")}`
    : "not stored";
  byId("source").textContent = file ? `${file.name}: ${size}` : "";
  byId("progress").hidden = true;
  byId("stored").hidden = !stored;
  if (stored) {
    byId("expiry").textContent = new Date(stored.expires_at).toLocaleString([], {
      dateStyle: "medium",
      timeStyle: "short",
    });
  }
}
