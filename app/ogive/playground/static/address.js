// The page's address holds the data's id and the question, in the fragment, which no server sees.
import { pairs } from "./service.js";

const READING = "read.";

export function fragment({ id, name, isSample, reading = {} }, statistic, options) {
  const query = new URLSearchParams([
    ...(id ? [["dataset", id]] : []),
    ...(name ? [[isSample ? "example" : "file", name]] : []),
    ...pairs(reading).map(([option, value]) => [READING + option, value]),
    ...pairs(options),
  ]);
  return `#${statistic}?${query}`;
}

export function readAddress() {
  const [statistic] = location.hash.slice(1).split("?", 1);
  const query = new URLSearchParams(location.hash.slice(statistic.length + 2));
  const all = Object.fromEntries([...query.keys()].map((name) => [name, query.getAll(name)]));
  const { dataset: [id = null] = [], file, example, ...rest } = all;
  const [reading, options] = [{}, {}];
  for (const [name, values] of Object.entries(rest)) {
    if (name.startsWith(READING)) reading[name.slice(READING.length)] = values;
    else options[name] = values;
  }
  const name = (example ?? file)?.[0] ?? "";
  return { source: { id, name, isSample: Boolean(example), reading }, statistic, options };
}
