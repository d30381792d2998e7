// What a profile can be measured in: time, calls, or any counter.
import { amount, count, seconds, type Format } from "./format";
import { run } from "./run";
import { get, getChoice } from "./state";

/** Also has excl_X and incl_X for each counter X. */
export interface Measures {
  calls: number;
  excl_s: number;
  incl_s: number;
}

export interface Metric {
  name: string;
  format: Format;
  exclusive: string;
  inclusive: string;
}

export const SCOPES = ["exclusive", "inclusive"] as const;
export const scope = (): (typeof SCOPES)[number] => getChoice("scope", SCOPES);

export function metrics(): Metric[] {
  return [
    { name: "Time", format: seconds, exclusive: "excl_s", inclusive: "incl_s" },
    { name: "Calls", format: count, exclusive: "calls", inclusive: "calls" },
    ...run.value.counters.map(({ name, is_time }) => ({
      name,
      format: is_time ? seconds : amount,
      exclusive: `excl_${name}`,
      inclusive: `incl_${name}`,
    })),
  ];
}

export function metric(): Metric {
  return metrics().find(({ name }) => name === get("metric")) ?? metrics()[0];
}

export function valueOf(row: object, column: string): number {
  return (row as Record<string, number | null>)[column] ?? 0;
}
