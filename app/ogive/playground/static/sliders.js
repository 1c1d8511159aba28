// Sliders beside an option's text box. The box holds the value, and a slider only writes to it.
import { element } from "./element.js";

/** The useful range of each, which a schema's limits do not tell. `log` slides the exponent. */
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

export function slider(name, box, usual, set) {
  const { log, ...limits } = SLIDERS[name];
  const handle = element("input", { type: "range", ariaLabel: `Slide ${name}`, ...limits });
  let fittedTo;
  handle.oninput = () => {
    box.value = log ? Number((10 ** handle.value).toPrecision(3)) : handle.value;
    handle.ariaValueText = box.value;
    set([box.value], { isSliding: true });
  };
  const follow = (series, options) => {
    const [first] = series;
    let value = Number(box.value || usual);
    if (Number.isNaN(value) && name === "bins") value = first?.points.left?.length;
    if (name === "bandwidth" && first?.bandwidth) {
      value ||= first.bandwidth / (options.adjust?.[0] ?? 1);
      // The curve's ends move with the bandwidth, but the slider's must stay put during a drag.
      const view = JSON.stringify(
        ["x", "range", "scale", "transform", "where"].map((key) => options[key]),
      );
      if (view !== fittedTo) Object.assign(handle, bandwidths(series, options, value));
      fittedTo = view;
    }
    if (value) {
      handle.value = log ? Math.log10(value) : value;
      handle.ariaValueText = Number(value.toPrecision(3));
    }
  };
  return element("div", { className: "sliding", follow }, handle, box);
}

/** A bandwidth is in the data's units: these run from a 500th of the range in view to half. */
function bandwidths(series, { scale }, current) {
  const position = scale?.[0] === "log" ? Math.log : Number;
  const ends = series.flatMap(({ points: { x } }) => (x.length ? [x[0], x.at(-1)] : []));
  const span = position(Math.max(...ends)) - position(Math.min(...ends)) || current;
  const exponent = (value) => Math.log10(value).toFixed(1);
  return {
    min: exponent(Math.min(span / 500, current)),
    max: exponent(Math.max(span / 2, current)),
  };
}
