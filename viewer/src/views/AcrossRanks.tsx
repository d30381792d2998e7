// One routine on each rank.
import { mean, sum } from "d3-array";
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

export function AcrossRanks({ name }: { name: string }): VNode {
  const asked = useReport<Routine & { rank: number }>(requests.rankRoutines, {
    only: `name=${name}`,
  });
  const { format } = metric();
  const own = asked.data?.rows.filter((row) => row.name === name) ?? [];
  const valueIn = (rows: object[]) => sum(rows, (row) => valueOf(row, metric()[scope()]));
  const ranks = shownRanks();
  const bins = binRanks(ranks, RANK_BINS);
  const colour = swatchOf(own[0] ?? { name, group: "" }).colour;
  const stacks = bins.map(({ key, label, ranks: members }) => {
    const value = valueIn(own.filter((row) => row.rank === key)) / members.length;
    return { label, title: rankPhrase(label), parts: [{ label: name, colour, value }] };
  });
  const level = valueIn(own) / ranks.length;
  const isBinned = (mean(bins, (bin) => bin.ranks.length) ?? 1) > 1;
  return (
    <Card
      title={`${name} across ranks`}
      hint={`dashes: the mean, ${format(level)}${isBinned ? "; a column is the mean of its ranks" : ""}`}
      wide
    >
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
