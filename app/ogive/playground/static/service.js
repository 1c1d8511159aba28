// Calls to the service. Options are an object from each name to a list of strings.

/** `kind` is the end of the service's problem type, or one of the page's own. */
export class Problem extends Error {
  constructor(kind, message, status) {
    super(message);
    Object.assign(this, { kind, status });
  }
}

function refusal(status, body) {
  if (!status) return new Problem("no-answer", "The service cannot be reached. Is it running?");
  const message = body?.detail ?? `The service, or a proxy before it, answered ${status}.`;
  return new Problem(body?.type?.split(":").at(-1), message, status);
}

export const credentials = {};

export function pairs(options) {
  return Object.entries(options).flatMap(([name, values]) => values.map((value) => [name, value]));
}

export function address(path, options = {}) {
  const url = new URL(path, document.baseURI);
  url.search = new URLSearchParams(pairs(options));
  return url.href;
}

export async function request(path, options, settings) {
  const response = await fetch(address(path, options), { headers: credentials, ...settings }).catch(
    () => Promise.reject(refusal(0)),
  );
  if (!response.ok) throw refusal(response.status, await response.json().catch(() => null));
  return response;
}

export const json = async (...call) => (await request(...call)).json();

/** Stores a file as a dataset. Unlike fetch, XMLHttpRequest reports an upload's progress. */
export function store(file, options, signal, onProgress) {
  return new Promise((resolve, reject) => {
    const call = new XMLHttpRequest();
    let isSent = false;
    call.open("POST", address("v1/datasets", options));
    call.responseType = "json";
    for (const header of Object.entries(credentials)) call.setRequestHeader(...header);
    call.upload.onprogress = ({ loaded, total }) => {
      isSent = loaded === total;
      onProgress(loaded / total);
    };
    call.onloadend = () =>
      call.status === 201 ? resolve(call.response) : reject(refusal(call.status, call.response));
    // A file that has arrived may be stored all the same, and only its id can delete it.
    signal.addEventListener("abort", () => !isSent && file.size > 2 ** 22 && call.abort());
    const form = new FormData();
    form.append("file", file);
    call.send(form);
  });
}
