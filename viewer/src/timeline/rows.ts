// The timeline's rows: hosts, which open into ranks, which open into threads.
import { group } from "d3-array";
import { isExport } from "../api";
import { parseRanks } from "../ranks";
import { facts, run } from "../run";
import { get, getList, set, toggled } from "../state";
import type { Picture } from "./picture";

export const LEVELS = ["hosts", "ranks", "threads", "fit"] as const;
export type Level = (typeof LEVELS)[number];

export interface Row {
  /** As the server calls it: h2, 8-15, 3 or 3.1. */
  name: string;
  label: string;
  title?: string;
  /** Only where hosts can be folded. */
  host?: { row: string; name: string };
  /** The rank whose threads this row's button folds or unfolds. */
  folds?: string;
}

const FEW_ROWS = 48;

export function level(rankCount: number): Level {
  const chosen = LEVELS.find((each) => each === get("rows"));
  if (isExport || chosen) return isExport ? "fit" : (chosen ?? "fit");
  if (rankCount > FEW_ROWS) return run.value.hosts.length > 1 ? "hosts" : "fit";
  const threadsOfEach = Math.max(1, run.value.threads.length / facts().size);
  return rankCount * threadsOfEach <= FEW_ROWS ? "threads" : "ranks";
}

/** `flipped` lists the hosts and ranks that differ from what the level says. */
export function flip(name: string): void {
  set({ flipped: toggled(getList("flipped", ","), name).join(",") });
}

/** Empty for the level "fit", whose rows the server chooses. */
export function rowsOf(ranks: number[]): Row[] {
  const depth = level(ranks.length);
  if (depth === "fit") return [];
  const [shown, flipped] = [new Set(ranks), new Set(getList("flipped", ","))];
  const threadsOf = group(run.value.threads, (thread) => thread.rank);
  const rowsOfRank = (rank: number, host: Row["host"]): Row[] => {
    const name = String(rank);
    const threads = threadsOf.get(rank);
    if (!threads || (depth === "threads") === flipped.has(name))
      return [{ name, label: name, host, folds: threads && name }];
    return threads.map(({ thread, name: title }, at) => {
      const label = `${rank}.${thread}`;
      return { name: label, label, title, host, folds: at === 0 ? name : undefined };
    });
  };
  return run.value.hosts.flatMap((host) => {
    const own = parseRanks(host.ranks, facts().size).filter((rank) => shown.has(rank));
    if ((depth === "hosts") === flipped.has(host.row))
      return own.flatMap((rank) => rowsOfRank(rank, host));
    return own.length ? [{ name: host.row, label: `${own.length} ranks`, host }] : [];
  });
}

/** Where the server has chosen the rows. */
export const rowsAsDrawn = (picture: Picture): Row[] =>
  picture.rows.map(({ row }) => ({ name: row, label: row }));

export const isOneThread = (name: string): boolean =>
  /^\d+\.\d+$/.test(name) ||
  (/^\d+$/.test(name) && !run.value.threads.some(({ rank }) => rank === Number(name)));
