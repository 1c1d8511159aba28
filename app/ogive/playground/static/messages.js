// The service's messages, in the page's terms: each stands beside its cause, with a remedy.
import { button, byId, element } from "./element.js";

/** Advice for programs, which a control or the page itself makes needless. */
const FOR_PROGRAMS = /\bcurl\b|--data-binary|format=(json|csv)/;
/** Punctuation ends a value, unless it is the decimal mark. `<value>` is only a placeholder. */
const OPTION = /\b([a-z_]+)=((?<=decimal=)[.,]|(?!<)[^\s,;()]*[^\s,;().])/;
/** A message names a column in these only as an example. */
const EXAMPLES = ["x", "by"];

export class Messages {
  #error = byId("error");

  /** `setter` gives, for an option's name, the function that sets it, if the page has one. */
  constructor(setter) {
    this.setter = setter;
  }

  /** The message, with a button in place of each `option=value` that it advises. */
  worded(message) {
    const sentences = message.split(/(?<=\.) (?=[A-Z]|curl)/);
    const text = sentences.filter((each) => !FOR_PROGRAMS.test(each)).join(" ") || message;
    const parts = text
      .replace(/\b(with|matches) where\b/, "$1 a filter")
      .replace(/\b([Ss])end (?=[a-z_]+=)/g, (_, s) => `${s === "S" ? "C" : "c"}hoose `)
      .split(OPTION);
    return parts.flatMap((part, i) => {
      if (i % 3 !== 1) return i % 3 ? [] : [part];
      const set = !EXAMPLES.includes(part) && this.setter(part);
      if (!set) return [`${part}=${parts[i + 1]}`];
      const values = parts[i + 1].split(`&${part}=`);
      return [button(`${part}: ${values.join(", ")}`, () => set(values), "advice")];
    });
  }

  /** `cause` is the option that was changed last, and `actions` are buttons. */
  show(error, cause, actions = []) {
    const box = this.#error;
    for (const old of document.querySelectorAll("[aria-invalid]")) old.ariaInvalid = null;
    box.replaceChildren(...(error ? this.worded(error.message) : []));
    if (actions.length) box.append(element("span", { className: "row" }, ...actions));
    const isOfOption = error?.status === 422;
    const name = error?.message.match(/^Option '(\w+)'/)?.[1] ?? cause;
    const control = isOfOption && byId(`option-${name}`);
    if (control) {
      control.ariaInvalid = true;
      control.closest(".field").append(box);
      control.closest("details")?.setAttribute("open", "");
    } else byId(cause === "data" ? "data-error" : "chart-error").append(box);
    if (error) box.scrollIntoView({ block: "nearest" });
  }
}
