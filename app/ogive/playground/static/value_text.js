// Numbers and dates as a person reads them.

/** Six significant digits, but every digit before the point, and a large number's cents. */
export function written(value) {
  if (Array.isArray(value))
    return value.slice(0, 500).map(written).join(", ") + (value.length > 500 ? ", …" : "");
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "number") return String(value ?? "—");
  const size = Math.abs(value);
  if (size && (size < 1e-4 || size >= 1e16)) return Number(value.toPrecision(6)).toExponential();
  // A value that is short in full, as data is, keeps all its digits.
  const whole = Number(value.toPrecision(15));
  const rounded = Number(size >= 1e3 ? value.toFixed(3) : value.toPrecision(6));
  const shown = whole === Number(value.toPrecision(12)) ? whole : rounded;
  // A year has no comma.
  return size < 1e4 ? String(shown) : shown.toLocaleString("en", { maximumFractionDigits: 20 });
}

/** A position on a column: ISO text for a date or a time. Instants are seen from `zone`. */
export function position(value, { type } = {}, zone = "UTC") {
  if (Array.isArray(value)) return value.map((each) => position(each, { type }, zone)).join(", ");
  const isTime = ["date", "datetime", "instant", "time"].includes(type);
  const moment = new Date(value * (type === "date" ? 864e5 : 1e3));
  if (!isTime || typeof value !== "number" || Number.isNaN(moment.getTime())) return written(value);
  const offset = type === "instant" ? offsetOf(moment, zone) : "";
  const [, sign, hours, minutes] = offset.match(/([+-])(\d+):(\d+)/) ?? [0, "+", 0, 0];
  const shift = Number(`${sign}1`) * (hours * 60 + Number(minutes)) * 6e4;
  const text = new Date(moment.getTime() + shift).toISOString().replace(/(\.000)?Z/, "");
  if (type === "time") return text.slice(11);
  return type === "date" ? text.replace(/T00:00:00$|:\d\d(\.\d+)?$/, "") : text + offset;
}

function offsetOf(moment, timeZone) {
  const clock = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
  const [offset] = clock.format(moment).match(/[+-]\d\d:\d\d/) ?? ["Z"];
  return offset === "+00:00" ? "Z" : offset;
}
