// One routine on each rank.
import { max, sum } from "d3-array";
import type { VNode } from "preact";
import { isExport } from "../api";
import { swatchOf, type Routine } from "../colours";
import { metric, scope, valueOf } from "../metrics";
import { binRanks, rankPhrase } from "../ranks";
import { RANK_BINS, requests } from "../requests";
import { shownRanks, useReport } from "../run";
import { set } from "../state";
import { Card, Loaded } from "../ui/Card";
import { Columns } from "../ui/Columns";
import type { Pair } from "../ui/Pairs";

export function AcrossRanks({ name }: { name: string }): VNode {
  const column = metric()[scope()];
  const asked = useReport<Routine & { rank: number }>(requests.rankRoutines, {
    only: `name=${name}`,
    max: "calls,excl_*,incl_*",
  });
  const { format } = metric();
  const own = asked.data?.rows.filter((row) => row.name === name) ?? [];
  const valueIn = (rows: object[]) => sum(rows, (row) => valueOf(row, column));
  const ranks = shownRanks();
  const bins = binRanks(ranks, RANK_BINS);
  const colour = swatchOf(own[0] ?? { name, group: "" }).colour;
  const stacks = bins.map(({ key, label, ranks: members }) => {
    const rows = own.filter((row) => row.rank === key);
    const value = valueIn(rows) / members.length;
    // One slow rank would vanish in the mean of many.
    const peak =
      members.length > 1
        ? max(rows, (row) => valueOf(row, `max_${column}`)) || undefined
        : undefined;
    const more: Pair[] = peak ? [["Highest rank", format(peak)]] : [];
    return { label, title: rankPhrase(label), parts: [{ label: name, colour, value }], peak, more };
  });
  const level = valueIn(own) / ranks.length;
  const marks = stacks.some(({ peak }) => peak) ? ", and its mark the highest" : "";
  const binning = bins.length < ranks.length ? `; a column is the mean of its ranks${marks}` : "";
  return (
    <Card title={`${name} across ranks`} hint={`dashes: the mean, ${format(level)}${binning}`} wide>
      <Loaded asked={asked} empty="No chosen rank called it in this window." quiet>
        {() => (
          <Columns
            label="One routine across ranks"
            axis="Rank"
            {...{ stacks, format }}
            mean={level}
            onPick={isExport ? undefined : (at) => set({ ranks: bins[at].label })}
          />
        )}
      </Loaded>
    </Card>
  );
}
