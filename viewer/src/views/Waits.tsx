// Who made whom wait, where, and the work on the critical path.
import type { VNode } from "preact";
import { BLUE, PINK, VERMILION } from "../colours";
import { count, percent, phrase, seconds } from "../format";
import { requests } from "../requests";
import { hasTrace, useReport } from "../run";
import { addressWith } from "../state";
import { Card, Lacking, Loaded } from "../ui/Card";
import { SourceLink, type Place } from "../ui/controls";
import { Table, type Column } from "../ui/Table";

interface Waiting extends Place {
  pattern: string;
  cause_rank: number;
  cause_ranks: string;
  path: string[];
  ranks: string;
  time_s: number;
  waits: number;
  share: number;
}

type Field = Column<Waiting>;

const time: Field = { title: "Time", value: (row) => row.time_s, format: seconds, bar: () => PINK };
const waits: Field = { title: "Waits", value: (row) => row.waits, format: count };
const pattern: Field = { title: "Pattern", value: (row) => phrase(row.pattern) };
const path: Field = {
  title: "Call, and its callers",
  isLong: true,
  value: (row) =>
    row.path
      .slice(row.path.length > 1 ? 1 : 0)
      .reverse()
      .join(" ‹ "),
};

function List(props: {
  title: string;
  hint?: string;
  request: string;
  columns: Field[];
  wide?: boolean;
  tools?: VNode;
}): VNode {
  const asked = useReport<Waiting>(props.request);
  return (
    <Card {...props}>
      <Loaded asked={asked} empty="No rank waited for another here." quiet={!props.wide}>
        {({ rows }) => <Table rows={rows} columns={props.columns} first={props.wide ? 8 : 5} />}
      </Loaded>
    </Card>
  );
}

export function Waits(): VNode {
  if (!hasTrace())
    return (
      <Lacking title="Waits" text="Waits are found in a trace. `profrun --trace` records one." />
    );
  const onTimeline = (show: string) => (
    <a href={addressWith({ view: "timeline", show })}>On the timeline</a>
  );
  return (
    <>
      <List
        title="Waits by pattern"
        request={requests.waitPatterns}
        columns={[pattern, time, waits]}
        tools={onTimeline("messages,waits")}
      />
      <List
        title="Who was waited for"
        request={requests.waitCauses}
        columns={[{ title: "Rank", value: (row) => String(row.cause_rank) }, time, waits]}
      />
      <List
        title="Where ranks waited"
        request={requests.waitPlaces}
        wide
        columns={[
          path,
          {
            title: "Source",
            isOptional: true,
            isLong: true,
            value: (row) => row.function ?? "",
            render: (row) => <SourceLink place={row} />,
          },
          pattern,
          time,
          { title: "Mostly for ranks", value: (row) => row.cause_ranks },
        ]}
      />
      <List
        title="Critical path"
        hint="only work on it makes the run shorter"
        request={requests.critical}
        wide
        tools={onTimeline("path")}
        columns={[
          path,
          { ...time, bar: (row) => (row.path.at(-1)?.startsWith("MPI_") ? VERMILION : BLUE) },
          { title: "Share", value: (row) => row.share, format: percent },
          { title: "On ranks", value: (row) => row.ranks },
        ]}
      />
    </>
  );
}
