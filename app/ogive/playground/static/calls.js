// A request as code. A key is named, never written out, as code gets shared.
import { address, pairs } from "./service.js";

const shellWord = (text) => `'${text.replaceAll("'", "'\\''")}'`;
// A JSON string or array of strings is also a Python and a JavaScript literal.
const literal = (value) => JSON.stringify(value);

function curl({ path, options, fileName, hasKey }) {
  const words = [`curl -sS ${shellWord(address(path))}`];
  if (hasKey) words.push('-H "Authorization: Bearer $OGIVE_API_KEY"');
  if (fileName) {
    // Within -F, a name needs quotes of its own, or a comma or semicolon would end it.
    words.push(`-F ${shellWord(`file=@"./${fileName.replace(/["\\]/g, "\\$&")}"`)}`);
  } else {
    words[0] += " --get";
  }
  const flag = fileName ? "--form-string" : "--data-urlencode";
  words.push(...pairs(options).map((pair) => `${flag} ${shellWord(pair.join("="))}`));
  return words.join(" \\\n  ");
}

function python({ path, options, fileName, hasKey }) {
  const entries = Object.entries(options).map(
    ([name, values]) => `        "${name}": ${literal(values.length > 1 ? values : values[0])},`,
  );
  return [
    hasKey && "import os\n",
    "import httpx\n",
    `response = httpx.${fileName ? "post" : "get"}(`,
    `    ${literal(address(path))},`,
    "    params={",
    ...entries,
    "    },",
    fileName && `    files={"file": open(${literal(fileName)}, "rb")},`,
    hasKey && `    headers={"Authorization": "Bearer " + os.environ["OGIVE_API_KEY"]},`,
    "    timeout=60,",
    ")",
    "print(response.json())",
  ]
    .filter(Boolean)
    .join("\n");
}

function fetch({ path, options, fileName, hasKey }) {
  const settings = [
    fileName && 'method: "POST", body',
    hasKey && "headers: { Authorization: `Bearer ${OGIVE_API_KEY}` }",
  ]
    .filter(Boolean)
    .join(", ");
  return [
    "const query = new URLSearchParams([",
    ...pairs(options).map((pair) => `  [${pair.map(literal).join(", ")}],`),
    "]);",
    fileName && "const body = new FormData();",
    fileName && 'body.append("file", document.querySelector("input[type=file]").files[0]);',
    `const response = await fetch(${literal(`${address(path)}?`)} + query${settings && `, { ${settings} }`});`,
    "console.log(await response.json());",
  ]
    .filter(Boolean)
    .join("\n");
}

export const CALLS = { curl, python, fetch };
