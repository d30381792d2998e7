// Numbers for people: three digits and a unit.

export type Format = (value: number) => string;

function digits(value: number): string {
  const size = Math.abs(value);
  return value.toFixed(size >= 99.95 ? 0 : size >= 9.995 ? 1 : 2);
}

export function seconds(value: number): string {
  const size = Math.abs(value);
  if (size === 0) return "0";
  if (size >= 1e5) return `${size >= 3.6e6 ? count(value / 3600) : digits(value / 3600)} h`;
  if (size >= 1000) return `${count(value)} s`;
  if (size >= 0.9995) return `${digits(value)} s`;
  if (size >= 0.9995e-3) return `${digits(value * 1e3)} ms`;
  return size >= 0.9995e-6 ? `${digits(value * 1e6)} µs` : `${Math.round(value * 1e9)} ns`;
}

export function bytes(value: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
  const power = Math.max(0, Math.min(5, Math.floor(Math.log2(Math.abs(value) || 1) / 10)));
  return `${power ? digits(value / 1024 ** power) : Math.round(value)} ${units[power]}`;
}

export const count: Format = (value) => Math.round(value).toLocaleString("en-US");

/** For any size, with a metric prefix where it is large. */
export function amount(value: number): string {
  const size = Math.abs(value);
  if (size < 1000 || size >= 1e18) return String(Number(value.toPrecision(3)));
  const power = Math.floor(Math.log10(size) / 3);
  return `${digits(value / 1000 ** power)} ${"kMGTP"[power - 1]}`;
}

export const percent: Format = (share) => `${(100 * share).toFixed(1)}%`;

export const signed =
  (format: Format): Format =>
  (value) =>
    (value > 0 ? "+" : value < 0 ? "−" : "") + format(Math.abs(value));

/** A moment, with enough digits to tell it from one `step` later. */
export function moment(value: number, step = 1e-9): string {
  return `${value.toFixed(Math.min(9, Math.max(0, Math.ceil(-Math.log10(step) - 1e-9))))} s`;
}

export const plural = (number: number, noun: string): string =>
  `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

/** From a name such as "late_sender". */
export const phrase = (name: string): string =>
  name === "n_to_n"
    ? "All to all"
    : name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

export const baseName = (path: string): string => path.slice(path.lastIndexOf("/") + 1);
