// Point-to-point messages: the matrix, and histograms by length, tag and communicator. And files.
import type { VNode } from "preact";
import { VERMILION, YELLOW } from "../colours";
import { bytes, count, seconds } from "../format";
import { requests } from "../requests";
import { useReport } from "../run";
import { Card, Loaded } from "../ui/Card";
import { Columns, type Stack } from "../ui/Columns";
import { Table } from "../ui/Table";
import { Matrix, NO_MESSAGES, shade, type Traffic } from "./Matrix";

type SizeClass = Traffic & { size: number; size_to: number };

/** The classes double, and those without messages have no row. */
function stacksOf(rows: SizeClass[]): Stack[] {
  const sizes = [rows[0].size];
  while (sizes[sizes.length - 1] < rows[rows.length - 1].size)
    sizes.push(2 * sizes[sizes.length - 1] || 1);
  return sizes.map((size) => {
    const traffic = rows.find((row) => row.size === size) ?? { bytes: 0, messages: 0 };
    const label = bytes(size).replace(/\.0+/, "");
    return {
      label,
      title: size ? `From ${label} to under twice that` : "Empty messages",
      parts: [{ label: "Shown", colour: VERMILION, value: shade().of(traffic) }],
      more: [
        ["Messages", count(traffic.messages)],
        ["Bytes", count(traffic.bytes)],
      ],
    };
  });
}

function ByLength(): VNode {
  const asked = useReport<SizeClass>(requests.bySize);
  return (
    <Card title="By length" hint={`height is ${shade().title}`}>
      <Loaded asked={asked} empty={NO_MESSAGES} quiet>
        {({ rows }) => (
          <Columns
            label="Messages by length"
            axis="Length of a message, from this to under twice this"
            stacks={stacksOf(rows)}
            format={shade().format}
            height={180}
          />
        )}
      </Loaded>
    </Card>
  );
}

function ByName({
  title,
  request,
  column,
}: {
  title: string;
  request: string;
  column: "tag" | "comm";
}): VNode {
  const asked = useReport<Traffic & Record<"tag" | "comm", string | number | null>>(request);
  const bar = () => VERMILION;
  return (
    <Card title={`By ${title.toLowerCase()}`}>
      <Loaded asked={asked} empty={NO_MESSAGES} quiet>
        {({ rows }) => (
          <Table
            rows={rows}
            first={6}
            columns={[
              { title, value: (row) => String(row[column] ?? "(other)") },
              { title: "Bytes", value: (row) => row.bytes, format: bytes, bar },
              { title: "Messages", value: (row) => row.messages, format: count, bar },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}

function Files(): VNode {
  const asked = useReport<{
    file: string;
    name: string;
    calls: number;
    time_s: number;
    bytes: number;
  }>(requests.files);
  return (
    <Card title="Files" wide>
      <Loaded
        asked={asked}
        empty="No MPI-IO was recorded. `profrun --files` adds POSIX and stdio calls."
      >
        {({ rows }) => (
          <Table
            rows={rows}
            first={8}
            columns={[
              { title: "File", value: (row) => row.file },
              { title: "Routine", value: (row) => row.name },
              { title: "Time", value: (row) => row.time_s, format: seconds, bar: () => YELLOW },
              { title: "Calls", value: (row) => row.calls, format: count },
              { title: "Bytes", value: (row) => row.bytes, format: bytes },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}

export function Communication(): VNode {
  return (
    <>
      <Matrix />
      <div class="pile">
        <ByLength />
        <ByName title="Tag" request={requests.byTag} column="tag" />
        <ByName title="Communicator" request={requests.byCommunicator} column="comm" />
      </div>
      <Files />
    </>
  );
}
