// A request as code. A key is named, never written out, as code gets shared.
// `fileName` is that of a file to send, and `fileUrl` where to get it if the user does not have it.
import { address, pairs } from "./service.js";

const shellWord = (text) => `'${text.replaceAll("'", "'\\''")}'`;
// A JSON string or array of strings is also a Python and a JavaScript literal.
const literal = (value) => JSON.stringify(value);
const lines = (...each) => each.filter(Boolean).join("\n");

function curl({ path, options, fileName, fileUrl, hasKey }) {
  const words = [`curl -sS ${shellWord(address(path))}`];
  if (hasKey) words.push('-H "Authorization: Bearer $OGIVE_API_KEY"');
  if (fileUrl) {
    words[0] = `curl -sS ${shellWord(fileUrl)} | ${words[0]}`;
    words.push("-F file=@-");
  } else if (fileName) {
    // Within -F, a name needs quotes of its own, or a comma or semicolon would end it.
    words.push(`-F ${shellWord(`file=@"./${fileName.replace(/["\\]/g, "\\$&")}"`)}`);
  } else {
    words[0] += " --get";
  }
  const flag = fileName ? "--form-string" : "--data-urlencode";
  words.push(...pairs(options).map((pair) => `${flag} ${shellWord(pair.join("="))}`));
  return words.join(" \\\n  ");
}

function python({ path, options, fileName, fileUrl, hasKey }) {
  const entries = Object.entries(options).map(
    ([name, values]) =>
      `        ${literal(name)}: ${literal(values.length > 1 ? values : values[0])},`,
  );
  const file = fileUrl
    ? `httpx.get(${literal(fileUrl)}).content`
    : `open(${literal(fileName)}, "rb")`;
  return lines(
    hasKey && "import os\n",
    "import httpx\n",
    `response = httpx.${fileName ? "post" : "get"}(`,
    `    ${literal(address(path))},`,
    "    params={",
    ...entries,
    "    },",
    fileName && `    files={"file": ${file}},`,
    hasKey && `    headers={"Authorization": "Bearer " + os.environ["OGIVE_API_KEY"]},`,
    "    timeout=60,",
    ")",
    "print(response.json())",
  );
}

function fetch({ path, options, fileName, fileUrl, hasKey }) {
  const readsDisk = fileName && !fileUrl;
  const file = fileUrl
    ? `await (await fetch(${literal(fileUrl)})).blob()`
    : `new Blob([await readFile(${literal(fileName)})])`;
  const settings = [
    fileName && 'method: "POST", body',
    hasKey && "headers: { Authorization: `Bearer ${process.env.OGIVE_API_KEY}` }",
  ]
    .filter(Boolean)
    .join(", ");
  return lines(
    (hasKey || readsDisk) && "// For Node.js: save this as call.mjs, and run node call.mjs",
    readsDisk && 'import { readFile } from "node:fs/promises";\n',
    "const query = new URLSearchParams([",
    ...pairs(options).map((pair) => `  [${pair.map(literal).join(", ")}],`),
    "]);",
    fileName && "const body = new FormData();",
    fileName && `body.append("file", ${file});`,
    `const response = await fetch(${literal(`${address(path)}?`)} + query${settings && `, { ${settings} }`});`,
    "console.log(await response.text());",
  );
}

export const CALLS = { curl, python, fetch };
