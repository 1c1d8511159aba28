/** An element. Strings among its children become text, never markup. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const button = (text, onclick, className = "link") =>
  element("button", { type: "button", className, onclick }, text);

export const hint = (...children) => element("p", { className: "hint" }, ...children);

/** A description from the OpenAPI document, in which backticks mark code. */
export function prose(text) {
  return text.split("`").map((part, i) => (i % 2 ? element("code", {}, part) : part));
}

export const byId = (id) => document.getElementById(id);

export const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

export function save(blob, name) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  URL.revokeObjectURL(link.href);
}

/** Copies an element's text, and says so on the button. */
export async function copy(source, trigger) {
  getSelection().selectAllChildren(source);
  try {
    await navigator.clipboard.writeText(source.textContent);
    trigger.textContent = "Copied";
  } catch {
    trigger.textContent = "Selected: press Ctrl+C"; // There is no clipboard over plain HTTP.
  }
}
