// What the samples found: functions that need no timer, and their call stacks.
import { sum } from "d3-array";
import type { VNode } from "preact";
import { sampledColour } from "../colours";
import { count, percent, seconds } from "../format";
import { metrics } from "../metrics";
import { requests } from "../requests";
import { overRanks, useReport } from "../run";
import { useTree, type Branch, type PathRow } from "../tree";
import { Card, Loaded } from "../ui/Card";
import { matchesFilter, RoutineFilter } from "../ui/controls";
import { Table } from "../ui/Table";
import { Crumbs } from "./Crumbs";
import { Flames } from "./Flames";

interface Sampled {
  function: string;
  module: string | null;
  samples: number;
  excl_s: number;
  incl_s: number;
}

type Stack = PathRow & { kind: string; samples: number };

const ROOT = "stack";

function swatchOf({ name, row }: Branch) {
  return sampledColour(name, (row as Stack).kind === "timer");
}

function Stacks(): VNode {
  const { asked, roots } = useTree(requests.sampledTree, ROOT);
  return (
    <Card title="Call stacks" hint="width is CPU time; click to enlarge" wide>
      <Crumbs name={ROOT} />
      <Loaded asked={asked} quiet>
        {() => (
          <Flames
            {...{ roots, swatchOf }}
            root={ROOT}
            metric={metrics()[0]}
            tally={(row) => ["Own samples", count((row as Stack).samples)]}
          />
        )}
      </Loaded>
    </Card>
  );
}

export function Samples(): VNode {
  const asked = useReport<Sampled>(requests.sampledFunctions);
  const rows = asked.data?.rows ?? [];
  const total = sum(rows, (row) => row.excl_s) || 1;
  const bar = (row: Sampled) => sampledColour(row.function, false).colour;
  return (
    <>
      <Card title="Functions" hint={`CPU time ${overRanks()}`} tools={<RoutineFilter />} wide>
        <Loaded asked={asked} empty="No sample fell here. `profrun --sample=HZ` takes more.">
          {() => (
            <Table
              rows={rows.filter((row) =>
                matchesFilter({ name: row.function, group: row.module ?? "" }),
              )}
              first={8}
              columns={[
                { title: "Function", value: (row) => row.function },
                { title: "Exclusive", value: (row) => row.excl_s, format: seconds, bar },
                { title: "Share", value: (row) => row.excl_s / total, format: percent },
                { title: "Inclusive", value: (row) => row.incl_s, format: seconds },
                { title: "Samples", value: (row) => row.samples, format: count },
                { title: "Module", value: (row) => row.module },
              ]}
            />
          )}
        </Loaded>
      </Card>
      {rows.length > 0 && <Stacks />}
    </>
  );
}
