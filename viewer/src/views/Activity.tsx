// The activity chart: how each rank spent its time.
import { group, rollup, sum } from "d3-array";
import type { VNode } from "preact";
import { isExport } from "../api";
import { COLOURINGS, groupSwatch, routineSwatch, type Routine, type Swatch } from "../colours";
import { metric, valueOf } from "../metrics";
import { binRanks, rankPhrase } from "../ranks";
import { RANK_BINS, requests } from "../requests";
import { shownRanks, useReport } from "../run";
import { getChoice, set } from "../state";
import { Card, Loaded } from "../ui/Card";
import { Columns } from "../ui/Columns";
import { ColourChoice, Legend, MetricSelect } from "../ui/controls";

type Entry = Routine & { rank: number };
type Part = Swatch & { rank: number; value: number };

/** The routines may be only the leading ones, so the groups' totals give the rest. */
function partsOf(groups: Entry[], routines: Entry[] | null): Part[] {
  const part = (row: Entry, swatch: Swatch, sign = 1) => {
    return { ...swatch, rank: row.rank, value: sign * valueOf(row, metric().exclusive) };
  };
  if (!routines) return groups.map((row) => part(row, groupSwatch(row.group)));
  const restOf = (row: Entry) => routineSwatch({ name: "", group: row.group });
  return [
    ...routines.flatMap((row) => [part(row, routineSwatch(row)), part(row, restOf(row), -1)]),
    ...groups.map((row) => part(row, restOf(row))),
  ];
}

const ROUNDING = 1e-9;

export function Activity(): VNode {
  const byRoutine = getChoice("colour", COLOURINGS) === "routine";
  const groups = useReport<Entry>(requests.rankGroups);
  const routines = useReport<Entry>(byRoutine ? requests.rankRoutines : null);
  const parts = partsOf(groups.data?.rows ?? [], byRoutine ? (routines.data?.rows ?? []) : null);
  const total = (some: Part[]) => sum(some, (part) => part.value);
  const layers = [...group(parts, (part) => part.label).values()]
    .filter((same) => total(same) > ROUNDING * total(parts))
    .sort((a, b) => total(b) - total(a))
    .map(([{ label, colour }]) => ({ label, colour }));
  const sums = rollup(
    parts,
    total,
    (part) => part.rank,
    (part) => part.label,
  );
  const ranks = shownRanks();
  const bins = binRanks(ranks, RANK_BINS);
  const stacks = bins.map(({ key, label, ranks: members }) => ({
    label,
    title: rankPhrase(label),
    parts: layers.map((layer) => ({
      ...layer,
      value: Math.max(0, sums.get(key)?.get(layer.label) ?? 0) / members.length,
    })),
  }));
  return (
    <Card
      title="Activity of each rank"
      hint={`exclusive, threads added up${bins.length < ranks.length ? "; a column is the mean of its ranks" : ""}`}
      wide
      tools={
        <>
          <MetricSelect />
          <ColourChoice />
        </>
      }
    >
      <Loaded asked={{ ...groups, isLoading: groups.isLoading || routines.isLoading }}>
        {() => (
          <>
            <Columns
              label="Activity chart"
              axis="Rank"
              stacks={stacks}
              format={metric().format}
              height={Math.max(260, Math.min(560, innerHeight - 280))}
              onPick={isExport ? undefined : (at) => set({ ranks: bins[at].label })}
            />
            <Legend swatches={layers} />
          </>
        )}
      </Loaded>
    </Card>
  );
}
