// Sliders beside an option's text box. The box holds the value, and a slider only writes to it.
import { element } from "./element.js";

/** The stretch worth sliding over, which a schema's limits do not tell. `log` slides the exponent. */
export const SLIDERS = {
  bandwidth: { min: -1, max: 1, step: 0.025, log: true },
  adjust: { min: -1, max: 1, step: 0.025, log: true },
  bins: { min: 1, max: 120, step: 1 },
  dots: { min: 5, max: 100, step: 1 },
  coef: { min: 0, max: 5, step: 0.1 },
  degree: { min: 1, max: 8, step: 1 },
  level: { min: 0.5, max: 0.99, step: 0.01 },
  span: { min: 0.02, max: 1, step: 0.02 },
};
const ZOOM_STEPS = 200;

export function slider(name, box, usual, set) {
  const { log, ...stretch } = SLIDERS[name];
  const handle = element("input", { type: "range", ariaLabel: `Slide ${name}`, ...stretch });
  let unit = 1;
  handle.oninput = () => {
    box.value = log ? Number((unit * 10 ** handle.value).toPrecision(3)) : handle.value;
    handle.ariaValueText = box.value;
    set([box.value], { sliding: true });
  };
  const follow = ([first], options) => {
    let value = Number(box.value || usual);
    if (Number.isNaN(value) && name === "bins") value = first?.points.left?.length;
    if (Number.isNaN(value) && name === "bandwidth" && first?.bandwidth) {
      // A bandwidth is in the data's units, so the slider is centred on the one that the rule chose.
      value = unit = first.bandwidth / (options.adjust?.[0] ?? 1);
    }
    if (value) {
      handle.value = log ? Math.log10(value / unit) : value;
      handle.ariaValueText = Number(value.toPrecision(3));
    }
  };
  return element("div", { className: "sliding", follow }, handle, box);
}

/** Two sliders for the ends of `range`, over the stretch that the unzoomed answer covered. */
export function zoom(box, set) {
  const handle = (end, value) =>
    element("input", {
      type: "range",
      ariaLabel: `Zoom ${end}`,
      max: ZOOM_STEPS,
      value,
      disabled: true,
    });
  const [from, to] = [handle("from", 0), handle("to", ZOOM_STEPS)];
  let whole, scale, unscale;
  const valueAt = (step) => unscale(whole[0] + ((whole[1] - whole[0]) * step) / ZOOM_STEPS);
  const stepAt = (value) => ((scale(value) - whole[0]) / (whole[1] - whole[0])) * ZOOM_STEPS;
  const rounded = (step) => {
    const value = valueAt(step);
    const digits = Math.ceil(Math.log10(Math.abs(value / (valueAt(step + 1) - value)))) + 1;
    return Number(value.toPrecision(Math.min(Math.max(digits, 1), 17)));
  };

  from.oninput = to.oninput = ({ target }) => {
    if (from.valueAsNumber >= to.valueAsNumber) {
      target.value = target === from ? to.valueAsNumber - 1 : from.valueAsNumber + 1;
    }
    for (const end of [from, to]) end.ariaValueText = rounded(end.valueAsNumber);
    box.value = `${from.ariaValueText}, ${to.ariaValueText}`;
    set([box.value], { sliding: true });
  };
  const reset = element("button", { className: "link" }, "Reset zoom");
  reset.onclick = () => {
    box.value = "";
    set([]);
  };
  const follow = (series, options) => {
    if (!options.range) {
      [scale, unscale] = options.scale?.[0] === "log" ? [Math.log, Math.exp] : [Number, Number];
      const ends = series.flatMap(({ points: { x, left = x, right = x } }) =>
        left?.length ? [left[0], right.at(-1)].map((value) => scale(value)) : [],
      );
      whole = [Math.min(...ends), Math.max(...ends)];
      from.disabled = to.disabled = !(whole[0] < whole[1]);
    }
    if (from.disabled) return;
    [from.value, to.value] = box.value
      ? box.value.split(",").map((end) => stepAt(end))
      : [0, ZOOM_STEPS];
  };
  const caption = (text) => element("span", { className: "hint" }, text);
  box.placeholder = "from, to";
  return element(
    "div",
    { className: "zoom", follow },
    caption("from"),
    from,
    caption("to"),
    to,
    reset,
    box,
  );
}
