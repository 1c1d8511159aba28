// Dragging across a chart zooms or filters. The SVG says where each column's axis is.
import { columnNamed } from "./data.js";
import { byId } from "./element.js";
import { withConditions } from "./filters.js";
import { position } from "./value_text.js";

const AXIS = /^Horizontal axis, (\w+) ?(\S*), from (\S+) to (\S+): (.*)$/;
const LEAST_PIXELS = 6;
let panels = [];
let drawnWidth;

/** The panels of a chart, in the units of its view box. */
export function findPanels(svg) {
  drawnWidth = svg?.documentElement.viewBox.baseVal.width;
  panels = [...(svg?.querySelectorAll(".role-axis[aria-label]") ?? [])].flatMap((axis) => {
    const [, kind, constant, low, high, name] = axis.getAttribute("aria-label").match(AXIS) ?? [];
    if (!kind) return [];
    const frame = axis.parentNode.parentNode;
    const [, width, height] = frame.firstChild.getAttribute("d").match(/h([\d.]+)v([\d.]+)/);
    const panel = { kind, name, left: 0, top: 0, width: Number(width), height: Number(height) };
    for (let group = frame; group.tagName === "g"; group = group.parentNode) {
      const shift = group.transform.baseVal.consolidate()?.matrix;
      panel.left += shift?.e ?? 0;
      panel.top += shift?.f ?? 0;
    }
    const symlog = (f) => (value) => Math.sign(value) * f(Math.abs(value));
    const [forward, back] = {
      log: [Math.log, Math.exp],
      symlog: [symlog((v) => Math.log1p(v / constant)), symlog((v) => Math.expm1(v) * constant)],
    }[kind] ?? [Number, Number];
    const [from, to] = [forward(low), forward(high)];
    panel.valueAt = (x) => back(from + ((to - from) * (x - panel.left)) / panel.width);
    return [panel];
  });
}

/** Offers what dragging can do with this chart. A transformed axis is no column to filter. */
export function showDragging(question) {
  const can = {
    zoom: panels.length && question.parameter("range"),
    filter: panels.some(({ name }) => columnNamed(name)),
  };
  for (const [mode, isPossible] of Object.entries(can)) byId(`drag-${mode}`).disabled = !isPossible;
  byId("dragging").hidden = !(can.zoom || can.filter);
  byId("chart").classList.toggle("draggable", !byId("dragging").hidden);
}

export function enableDragging(form) {
  const [chart, mark] = [byId("chart"), byId("selection")];
  chart.onpointerdown = (start) => {
    const frame = chart.getBoundingClientRect();
    const zoom = frame.width / drawnWidth;
    const [x, y] = [(start.clientX - frame.left) / zoom, (start.clientY - frame.top) / zoom];
    const isNear = (at, from, length) => at > from - 12 && at < from + length + 12;
    const panel = panels.find((p) => isNear(x, p.left, p.width) && isNear(y, p.top, p.height));
    if (!panel || start.button || byId("dragging").hidden) return;
    const within = (at) => Math.min(Math.max(at, panel.left), panel.left + panel.width);
    const ends = ({ clientX }) =>
      [x, (clientX - frame.left) / zoom].map(within).sort((a, b) => a - b);
    start.preventDefault();
    chart.setPointerCapture(start.pointerId);
    chart.onpointermove = (event) => {
      const [left, right] = ends(event);
      const box = { left, top: panel.top, width: right - left, height: panel.height };
      for (const [side, length] of Object.entries(box)) mark.style[side] = `${length * zoom}px`;
      mark.hidden = false;
    };
    chart.onpointerup = chart.onpointercancel = (event) => {
      chart.onpointermove = chart.onpointerup = chart.onpointercancel = null;
      mark.hidden = true;
      const [left, right] = ends(event);
      if (event.type === "pointerup" && right - left >= LEAST_PIXELS)
        apply(form, panel, [left, right]);
    };
  };
}

function apply(form, panel, ends) {
  const { where, timezone } = form.question.options;
  const [low, high] = ends.map((x) => valueAt(panel, x, timezone?.[0]));
  const [zoom, filter] = [byId("drag-zoom"), byId("drag-filter")];
  if (!zoom.disabled && (zoom.checked || filter.disabled)) form.set("range", [`${low},${high}`]);
  else {
    const conditions = [`${panel.name}>=${low}`, `${panel.name}<=${high}`];
    form.set("where", withConditions(where, panel.name, conditions));
  }
}

/** As text, rounded to about a pixel. */
function valueAt(panel, x, zone) {
  const value = panel.valueAt(x);
  const pixel = panel.valueAt(x + 1) - value;
  if (panel.kind === "utc") {
    const column = columnNamed(panel.name);
    const unit = column?.type === "date" ? 864e5 : 1e3;
    const step = Math.max(
      [36e5, 6e4, 1e3, 1].find((each) => each <= 3 * pixel) ?? 1,
      unit > 1e3 ? unit : 1,
    );
    return position((Math.round(value / step) * step) / unit, column, zone);
  }
  const step = 10 ** Math.round(Math.log10(pixel));
  return `${Number((Math.round(value / step) * step).toPrecision(15))}`;
}
