// The run that is shown, and the window and ranks that every chart follows.
import { signal } from "@preact/signals";
import { isExport, withParameters, type Note, type Rows } from "./api";
import { parseRanks, rankPhrase } from "./ranks";
import { get, getNumber, set, type Changes } from "./state";
import { useAnswer, type Asked } from "./useAnswer";

export interface Facts {
  name: string;
  size: number;
  trace_s: number | null;
  events: number;
  has_heap: number;
  is_running: number;
  other_run: string | null;
  other_trace_s: number | null;
  /** What an export was narrowed to. */
  from: string | null;
  to: string | null;
  ranks: string | null;
}

export interface Run {
  facts: Facts[];
  hosts: { row: string; name: string; ranks: string }[];
  threads: { rank: number; thread: number; name: string }[];
  counters: { name: string; is_time: number }[];
  notes: Note[];
}

export interface Period {
  from: number;
  to: number;
}

export const run = signal<Run>({ facts: [], hosts: [], threads: [], counters: [], notes: [] });
export const facts = (): Facts => run.value.facts[0];
export const hasTrace = (): boolean => facts().trace_s !== null;
export const countsTime = (counter: string): boolean =>
  run.value.counters.some(({ name, is_time }) => name === counter && is_time);

const SHORTEST_WINDOW_S = 1e-8;

export function wholePeriod(): Period {
  const showsBoth = get("view") === "compare" && get("compare", "runs") === "runs";
  const end = Math.max(facts().trace_s ?? 0, (showsBoth && facts().other_trace_s) || 0);
  return { from: Number(facts().from ?? 0), to: Math.min(Number(facts().to ?? end), end) };
}

export function period(): Period {
  const whole = wholePeriod();
  const from = Math.max(getNumber("from") || 0, whole.from);
  const to = Math.min(getNumber("to") || Infinity, whole.to);
  return from < to ? { from, to } : whole;
}

export function isZoomed(): boolean {
  return period().from > wholePeriod().from || period().to < wholePeriod().to;
}

/** Keeps the length, and moves it to lie within the run. */
export function zoomTo({ from, to }: Period, isGesture = false): void {
  const whole = wholePeriod();
  const length = Math.max(to - from, SHORTEST_WINDOW_S);
  if (length >= whole.to - whole.from) return set({ from: null, to: null }, isGesture);
  const start = Math.min(Math.max(from, whole.from), whole.to - length);
  const digits = Math.min(9, Math.max(0, 4 - Math.floor(Math.log10(length))));
  const rounded = (time: number) => Number(time.toFixed(digits));
  set({ from: rounded(start), to: rounded(start + length) }, isGesture);
}

/** `anchor` stays in place; it runs from 0 at the window's start to 1 at its end. */
export function zoomBy(factor: number, anchor = 0.5): void {
  const { from, to } = period();
  const start = from + (to - from) * anchor * (1 - factor);
  zoomTo({ from: start, to: start + (to - from) * factor }, true);
}

export function panBy(share: number): void {
  const { from, to } = period();
  zoomTo({ from: from + (to - from) * share, to: to + (to - from) * share }, true);
}

export const chosenRanks = (): string => (isExport ? (facts().ranks ?? "") : get("ranks"));

export const overRanks = (): string =>
  `over ${chosenRanks() ? rankPhrase(chosenRanks()).toLowerCase() : "all ranks"}`;

/** An empty list stands for all. */
export function shownRanks(list = chosenRanks()): number[] {
  return parseRanks(list || `0-${facts().size - 1}`, facts().size);
}

/** A request for the current window and ranks. An export has only the plain one. */
export function narrowed(request: string, more: Changes = {}): string {
  if (isExport) return request;
  return withParameters(request, { ...(isZoomed() ? period() : {}), ranks: get("ranks"), ...more });
}

export function useReport<Row>(request: string | null, more?: Changes): Asked<Rows<Row>> {
  return useAnswer(request === null ? null : narrowed(request, more));
}
