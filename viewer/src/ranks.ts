// Sets of ranks, written as in "0-3,8".
import { range } from "d3-array";

export const RANK_LIST = "[0-9]+(-[0-9]+)?(,[0-9]+(-[0-9]+)?)*";

/** In order, without those from `size` on. */
export function parseRanks(text: string, size: number): number[] {
  if (!new RegExp(`^${RANK_LIST}$`).test(text)) return [];
  const ranks = text.split(",").flatMap((part) => {
    const [first, last = first] = part.split("-").map(Number);
    return range(first, Math.min(last + 1, size));
  });
  return [...new Set(ranks)].sort((a, b) => a - b);
}

export function ranksText(ranks: number[]): string {
  const runs: [number, number][] = [];
  for (const rank of [...new Set(ranks)].sort((a, b) => a - b)) {
    const last = runs.at(-1);
    if (last && last[1] === rank - 1) last[1] = rank;
    else runs.push([rank, rank]);
  }
  return runs.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(",");
}

export interface RankBin {
  /** What the server's rows have as their rank. */
  key: number;
  ranks: number[];
  label: string;
}

/** The bins that the server makes for a key such as `rank:96`. */
export function binRanks(ranks: number[], most: number): RankBin[] {
  const width = Math.ceil(ranks.length / most);
  const bins: RankBin[] = [];
  for (const rank of ranks) {
    const key = rank - (rank % width);
    if (bins.at(-1)?.key !== key) bins.push({ key, ranks: [], label: "" });
    bins[bins.length - 1].ranks.push(rank);
  }
  return bins.map((bin) => ({ ...bin, label: ranksText(bin.ranks) }));
}

export const rankPhrase = (label: string): string =>
  `${/\D/.test(label) ? "Ranks" : "Rank"} ${label}`;
