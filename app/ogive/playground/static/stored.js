// The datasets that this browser has stored, so that a later visit can still delete them.
import { Problem, credentials, request } from "./service.js";

const KEY = `ogive.stored ${location.pathname}`;
const NOT_OWNED =
  "This key has no such file. It is deleted already, or another key stored it and must delete it.";
let unsaved = []; // For a browser that refuses storage.

export function storedHere() {
  let all = unsaved;
  try {
    all = JSON.parse(localStorage.getItem(KEY)) ?? [];
  } catch {}
  return all.filter(({ expires }) => new Date(expires) > Date.now());
}

function keep(all) {
  unsaved = all;
  try {
    localStorage.setItem(KEY, JSON.stringify(all));
  } catch {}
}

const others = (id) => storedHere().filter((each) => each.id !== id);

export const entryOf = (id) => storedHere().find((each) => each.id === id);

/**
 * An entry is `{id, name, expires}`, with `isUpload` if this browser sent it, and `share` once it
 * has a read-only link.
 */
export function remember(entry) {
  keep([...others(entry.id), entry]);
}

export async function remove(id) {
  await request(`v1/datasets/${encodeURIComponent(id)}`, {}, { method: "DELETE" }).catch(
    (error) => {
      if (error.kind !== "unknown-dataset") throw error;
      if (entryOf(id) && "Authorization" in credentials)
        throw new Problem("not-owned", NOT_OWNED, 404);
    },
  );
  keep(others(id));
}
