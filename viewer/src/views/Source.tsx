// Source files, with the time of each line.
import { group, max, sum } from "d3-array";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { isExport, withParameters } from "../api";
import { BLUE, VERMILION } from "../colours";
import { baseName, plural, seconds } from "../format";
import { requests } from "../requests";
import { overRanks, useReport } from "../run";
import { get, getNumber, set } from "../state";
import { Card, Empty, Loaded } from "../ui/Card";
import { Legend, type Place } from "../ui/controls";
import { Table } from "../ui/Table";
import { useAnswer } from "../useAnswer";

interface Cost extends Place {
  time: number;
  /** For a place without a source line. */
  label: string;
  what: string;
  colour: string;
}

const LEGEND = [
  { label: "in MPI calls", colour: VERMILION },
  { label: "sampled", colour: BLUE },
];

function Lines({ text, costs }: { text: string; costs: Cost[] }): VNode {
  const byLine = group(costs, (cost) => cost.line);
  const total = (some: Cost[] = []) => sum(some, (cost) => cost.time);
  const most = max(byLine.values(), total) || 1;
  const target = getNumber("line") || costs[0]?.line;
  const listing = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const [box, line] = [listing.current, listing.current?.querySelector<HTMLElement>(".picked")];
    if (box && line) box.scrollTop = line.offsetTop - box.clientHeight / 2;
  }, [text, target]);
  return (
    <div class="listing" ref={listing} tabIndex={0}>
      {text.split(/\r?\n/).map((code, at) => {
        const own = byLine.get(at + 1);
        return (
          <div
            class={at + 1 === target ? "picked" : ""}
            title={own?.map((cost) => cost.what).join("\n")}
          >
            <span>{own && seconds(total(own))}</span>
            <b>
              {own?.map(({ time, colour }) => (
                <i style={{ width: `${(100 * time) / most}%`, background: colour }} />
              ))}
            </b>
            <span class="hint">{at + 1}</span>
            <code>{code}</code>
          </div>
        );
      })}
    </div>
  );
}

function Listing({ file, costs }: { file: string; costs: Cost[] }): VNode {
  const asked = useAnswer<{ source: { text: string }[] }>(withParameters("source", { file }));
  if (asked.error && isExport)
    return <Empty text="This file holds no source. `pprof export --to html --sources` adds it." />;
  return (
    <Loaded asked={asked}>{({ source }) => <Lines text={source[0].text} costs={costs} />}</Loaded>
  );
}

export function Source(): VNode {
  const sites = useReport<Place & { name: string; calls: number; time_s: number }>(requests.sites);
  const samples = useReport<Place & { excl_s: number }>(requests.sampledLines);
  const costs: Cost[] = [
    ...(sites.data?.rows ?? []).map((row) => {
      return {
        ...row,
        time: row.time_s,
        label: `${row.name} in ${row.function}`,
        what: `${row.name} in ${row.function}, ${plural(row.calls, "call")}`,
        colour: VERMILION,
      };
    }),
    ...(samples.data?.rows ?? []).map((row) => {
      return {
        ...row,
        time: row.excl_s,
        label: row.function ?? "",
        what: `samples in ${row.function}`,
        colour: BLUE,
      };
    }),
  ]
    .filter((cost) => cost.time > 0)
    .sort((a, b) => b.time - a.time);
  // System libraries name their files by relative paths, which lead nowhere.
  const file = get("file") || costs.find((cost) => cost.file?.startsWith("/"))?.file;
  const placeOf = (cost: Cost) => (cost.file ? `${baseName(cost.file)}:${cost.line}` : cost.label);
  return (
    <div class={file || sites.isLoading ? "split roomy wide" : "pile wide"}>
      <Card
        title={file ? baseName(file) : "Source"}
        hint={file}
        tools={<Legend swatches={LEGEND} />}
      >
        {file ? (
          <Listing file={file} costs={costs.filter((cost) => cost.file === file)} />
        ) : (
          !sites.isLoading && (
            <Empty text="The run names no source line of the program. Compile with `-g`; `profrun --sample` times every line." />
          )
        )}
      </Card>
      <aside>
        <Card title="Costliest places" hint={overRanks()}>
          <Loaded asked={{ ...sites, error: samples.data ? undefined : sites.error }}>
            {() => (
              <Table
                rows={costs}
                first={20}
                fixed
                onPick={({ file: path, line }) => path && set({ file: path, line })}
                isPicked={(cost) => cost.file === file && cost.line === getNumber("line")}
                columns={[
                  {
                    title: "Place",
                    value: placeOf,
                    render: (cost) => <span title={cost.what}>{placeOf(cost)}</span>,
                  },
                  {
                    title: "Time",
                    value: (cost) => cost.time,
                    format: seconds,
                    bar: (cost) => cost.colour,
                  },
                ]}
              />
            )}
          </Loaded>
        </Card>
      </aside>
    </div>
  );
}
