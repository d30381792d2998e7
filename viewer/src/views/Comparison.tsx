// Two ranks, two runs, or a run and its prediction.
import { sum } from "d3-array";
import type { VNode } from "preact";
import { isExport } from "../api";
import { BLUE, ORANGE } from "../colours";
import { amount, percent, signed, type Format } from "../format";
import { metric, scope, SCOPES, valueOf } from "../metrics";
import { facts, hasTrace, useReport } from "../run";
import { get, getChoice, type Changes } from "../state";
import { Card, Lacking, Loaded } from "../ui/Card";
import { Choice, Field, Legend, MetricSelect } from "../ui/controls";
import { Table } from "../ui/Table";
import { Prediction } from "./Prediction";
import { TwoTimelines } from "./TwoTimelines";

type Change = { name: string; ratio: number | null };

const relative: Format = (change) =>
  change < 9 ? signed(percent)(change) : `${amount(1 + change)}×`;

function Differences({ names, subjects }: { names: string[]; subjects: Changes }): VNode {
  const { name, format } = metric();
  const isInclusive = scope() === "inclusive" && name !== "Calls";
  const asked = useReport<Change>(`report/diff?limit=1000${isInclusive ? "&inclusive" : ""}`, {
    ...subjects,
    metric: name === "Time" || name === "Calls" ? name.toLowerCase() : name,
  });
  const side = (prefix: string) => (row: Change) =>
    valueOf(row, Object.keys(row).find((key) => key.startsWith(`${prefix}_`)) ?? "");
  const [a, b, change] = [side("a"), side("b"), side("change")];
  const rows = asked.data?.rows ?? [];
  const most = rows.reduce((highest, row) => Math.max(highest, a(row), b(row)), 0);
  const totalOf = (value: (row: Change) => number) =>
    isInclusive || !rows.length ? "" : `, ${format(sum(rows, value))}`;
  const swatches = [
    { label: `A: ${names[0]}${totalOf(a)}`, colour: BLUE },
    { label: `B: ${names[1]}${totalOf(b)}`, colour: ORANGE },
  ];
  return (
    <Card
      title="Changes"
      hint={subjects.pair ? "largest first" : "mean over ranks, largest first"}
      tools={<Legend swatches={swatches} />}
      wide
    >
      <Loaded asked={asked} empty="Nothing was measured in this metric.">
        {() => (
          <Table
            rows={rows}
            first={8}
            columns={[
              { title: "Routine", value: (row) => row.name },
              { title: "A", value: a, format, bar: () => BLUE, most },
              { title: "B", value: b, format, bar: () => ORANGE, most },
              { title: "Change", value: change, format: signed(format) },
              {
                title: "Relative",
                value: (row) => (row.ratio === null ? null : row.ratio - 1),
                format: relative,
              },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}

function Ranks(): VNode {
  const pair = [get("a", "0"), get("b", String(facts().size - 1))];
  return (
    <>
      <Differences
        names={pair.map((rank) => `rank ${rank}`)}
        subjects={{ pair: pair.join(","), ranks: null }}
      />
      {hasTrace() && pair[0] !== pair[1] && <TwoTimelines sides={pair.map((rows) => ({ rows }))} />}
    </>
  );
}

function Runs(): VNode {
  const { name, other_run } = facts();
  if (!other_run)
    return (
      <Lacking
        title="Changes"
        text="`pprof view A B` compares two runs. B may be a prediction, from `pprof predict -o B A`."
      />
    );
  return (
    <>
      <Differences names={[name, other_run]} subjects={{}} />
      {hasTrace() && <TwoTimelines sides={[0, 1].map((run) => ({ run, ranks: get("ranks") }))} />}
    </>
  );
}

export function Comparison(): VNode {
  if (isExport) return <Prediction />;
  const kinds = ["ranks", "runs", "prediction"];
  const kind = getChoice("compare", [facts().other_run ? "runs" : "ranks", ...kinds]);
  return (
    <>
      <div class="toolbar tools wide">
        <Choice name="compare" label="Compare" choices={kinds} value={kind} />
        {kind === "ranks" && (
          <>
            <Field name="a" label="Rank A" placeholder="0" size={4} pattern="[0-9]+" />
            <Field
              name="b"
              label="Rank B"
              placeholder={String(facts().size - 1)}
              size={4}
              pattern="[0-9]+"
            />
          </>
        )}
        {kind !== "prediction" && (
          <>
            <MetricSelect />
            <Choice name="scope" label="Count" choices={SCOPES} />
          </>
        )}
      </div>
      {kind === "ranks" ? <Ranks /> : kind === "runs" ? <Runs /> : <Prediction />}
    </>
  );
}
