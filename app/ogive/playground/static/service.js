// Calls to the service. Options are an object from each name to a list of strings.

export class Problem extends Error {
  constructor(status, body) {
    super(
      body?.detail ?? (status ? `The service answered ${status}.` : "The service did not answer."),
    );
    this.kind = body?.type?.split(":").at(-1);
  }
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
    () => {
      throw new Problem(0);
    },
  );
  if (!response.ok) throw new Problem(response.status, await response.json().catch(() => null));
  return response;
}

/** Stores a file as a dataset. Unlike fetch, XMLHttpRequest reports an upload's progress. */
export function store(file, options, signal, onProgress) {
  return new Promise((resolve, reject) => {
    const call = new XMLHttpRequest();
    call.open("POST", address("v1/datasets", options));
    call.responseType = "json";
    for (const header of Object.entries(credentials)) call.setRequestHeader(...header);
    call.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    call.onloadend = () =>
      call.status === 201
        ? resolve(call.response)
        : reject(new Problem(call.status, call.response));
    signal.addEventListener("abort", () => call.abort());
    const form = new FormData();
    form.append("file", file);
    call.send(form);
  });
}
