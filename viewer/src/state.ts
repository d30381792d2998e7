// The view's state, which lives in the address so that it can be bookmarked, sent and gone back to.
import { signal } from "@preact/signals";

export type Changes = Record<string, string | number | null | undefined>;

const read = () => new URLSearchParams(location.hash.slice(1));
const state = signal(read());
addEventListener("hashchange", () => (state.value = read()));

export function get(name: string, usual = ""): string {
  return state.value.get(name) ?? usual;
}

/** NaN unless it is there and a number. */
export function getNumber(name: string): number {
  return get(name).trim() === "" ? NaN : Number(get(name));
}

/** The first choice is the usual one. */
export function getChoice<T extends string>(name: string, choices: readonly T[]): T {
  return choices.find((choice) => choice === get(name)) ?? choices[0];
}

/** A list of users' texts, which hold any character but this one. */
export const SEPARATOR = "\x1f";
export function getList(name: string, separator = SEPARATOR): string[] {
  return get(name).split(separator).filter(Boolean);
}

export function toggled(list: string[], item: string): string[] {
  return list.includes(item) ? list.filter((each) => each !== item) : [...list, item];
}

export function addressWith(changes: Changes): string {
  const next = new URLSearchParams(state.value);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null || value === undefined || value === "") next.delete(name);
    else next.set(name, String(value));
  }
  return `#${next.toString().replaceAll("%2C", ",")}`;
}

const ONE_GESTURE_MS = 400;
let lastGestureMs = -Infinity;

/** The steps of one gesture, such as turning the wheel, are one step for the Back button. */
export function set(changes: Changes, isGesture = false): void {
  const continues = isGesture && performance.now() - lastGestureMs < ONE_GESTURE_MS;
  const address = addressWith(changes);
  lastGestureMs = isGesture ? performance.now() : -Infinity;
  state.value = new URLSearchParams(address.slice(1));
  try {
    history[continues ? "replaceState" : "pushState"](null, "", address);
  } catch {
    // Browsers ration these calls. The next one brings the address up to date.
  }
}
