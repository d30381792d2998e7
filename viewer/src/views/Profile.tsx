// Bars by routine or group, for any metric.
import { sum } from "d3-array";
import type { VNode } from "preact";
import { groupSwatch, swatchOf, type Routine } from "../colours";
import { count, percent } from "../format";
import { metric, scope, SCOPES, valueOf, type Measures } from "../metrics";
import { MOST_ROUTINES, requests } from "../requests";
import { overRanks, useReport } from "../run";
import { get, getChoice, set } from "../state";
import { inclusiveByGroup, useTree } from "../tree";
import { Card, Loaded } from "../ui/Card";
import { Choice, matchesFilter, MetricSelect, RoutineFilter } from "../ui/controls";
import { Table, type Column } from "../ui/Table";
import { AcrossRanks } from "./AcrossRanks";

const KINDS = ["routine", "group"] as const;

type Entry = Routine & { calls: number; value: number };

function Bars({
  entries,
  total,
  byGroup,
}: {
  entries: Entry[];
  total: number;
  byGroup: boolean;
}): VNode {
  const { name, format } = metric();
  const bar = (entry: Entry) => (byGroup ? groupSwatch(entry.group) : swatchOf(entry)).colour;
  const columns: Column<Entry>[] = [
    { title: byGroup ? "Group" : "Routine", value: (entry) => entry.name },
    { title: name, value: (entry) => entry.value, format, bar },
    { title: "Share", value: (entry) => entry.value / (total || 1), format: percent },
  ];
  if (name !== "Calls")
    columns.push(
      { title: "Calls", value: (entry) => entry.calls, format: count },
      {
        title: "Per call",
        value: (entry) => (entry.calls ? entry.value / entry.calls : null),
        format,
      },
    );
  if (!byGroup) columns.push({ title: "Group", value: (entry) => entry.group });
  return (
    <Table
      rows={entries.filter(matchesFilter).sort((a, b) => b.value - a.value)}
      columns={columns}
      first={15}
      onPick={byGroup ? undefined : (entry) => set({ routine: entry.name })}
      isPicked={(entry) => !byGroup && entry.name === get("routine")}
    />
  );
}

export function Profile(): VNode {
  const byGroup = getChoice("by", KINDS) === "group";
  const column = metric()[scope()];
  const asked = useReport<Routine & Measures>(
    byGroup ? requests.routineGroups : requests.routines,
    byGroup || column === "excl_s" ? {} : { sort: column },
  );
  const needsTree = byGroup && column !== metric().exclusive;
  const tree = useTree(needsTree ? requests.tree : null);
  const nested = needsTree ? inclusiveByGroup(tree.all, column) : undefined;
  const entries = (asked.data?.rows ?? []).map((row) => ({
    name: byGroup ? row.group : (row.name ?? ""),
    group: row.group,
    calls: row.calls,
    value: nested ? (nested.get(row.group) ?? 0) : valueOf(row, column),
  }));
  const isCut = entries.length === MOST_ROUTINES;
  return (
    <>
      <Card
        title="Profile"
        hint={`${overRanks()}${isCut ? `; the first ${count(MOST_ROUTINES)} routines` : ""}`}
        wide
        tools={
          <>
            <Choice name="by" label="By" choices={KINDS} />
            <MetricSelect />
            <Choice name="scope" label="Count" choices={SCOPES} />
            <RoutineFilter />
          </>
        }
      >
        <Loaded asked={{ ...asked, isLoading: asked.isLoading || tree.asked.isLoading }}>
          {({ rows }) => (
            <Bars
              {...{ entries, byGroup }}
              total={sum(rows, (row) => valueOf(row, metric().exclusive))}
            />
          )}
        </Loaded>
      </Card>
      {!byGroup && entries[0]?.name && <AcrossRanks name={get("routine", entries[0].name)} />}
    </>
  );
}
