// Picks the few ranks that are worth a look, by one of several measures.
import { isExport, withParameters } from "../api";
import { ranksText } from "../ranks";
import { chosenRanks, useReport } from "../run";
import { get } from "../state";

const COUNT = 8;

export const INTERESTS: [string, string][] = [
  ["", "All"],
  ["wait", "Waiting most"],
  ["volume", "Sending most"],
  ["imbalance", "Most and least busy"],
  ["routine", "Longest in a routine"],
];

function requestsFor(interest: string): string[] {
  const [top, half] = [`top=${COUNT}`, COUNT / 2];
  const inRoutine = `report/flat?by=rank&keys=rank&sum=incl_s&${top}`;
  if (interest === "wait") return [`report/waits?keys=rank&sum=time_s&${top}`];
  if (interest === "volume") return [`report/comm?keys=src&sum=bytes&${top}`];
  if (interest === "imbalance")
    return ["top", "bottom"].map((end) => `report/nodes?keys=rank&sum=mpi_s&${end}=${half}`);
  if (interest === "routine" && get("routine"))
    return [withParameters(inRoutine, { only: `name=${get("routine")}` })];
  return [];
}

export interface Interesting {
  /** As in "0-3,8"; empty for all; null while they are being found. */
  ranks: string | null;
  problem?: string;
}

export function useInteresting(): Interesting {
  const wanted = isExport ? [] : requestsFor(get("only"));
  type Ranked = { rank?: number; src?: number };
  const both = [useReport<Ranked>(wanted[0] ?? null), useReport<Ranked>(wanted[1] ?? null)];
  const asked = both.slice(0, wanted.length);
  if (asked.some((each) => each.isLoading && !each.data)) return { ranks: null };
  const found = asked.flatMap(
    (each) => each.data?.rows.map((row) => row.rank ?? row.src ?? 0) ?? [],
  );
  if (found.length > 0) return { ranks: ranksText(found) };
  const problem =
    asked[0] && (asked[0].error ?? "no rank stands out in this way, so all are shown");
  return { ranks: chosenRanks(), problem };
}
