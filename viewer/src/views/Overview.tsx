// The first page: what to mend, how efficient the run was, and where its time went.
import { sum } from "d3-array";
import type { VNode } from "preact";
import type { Rows } from "../api";
import { BLUE, groupSwatch, routineSwatch, type Routine } from "../colours";
import { amount, bytes, count, percent, phrase, seconds } from "../format";
import type { Measures } from "../metrics";
import { requests } from "../requests";
import { facts, hasTrace, overRanks, run, useReport } from "../run";
import { set } from "../state";
import { Card, Loaded, Notes, Prose } from "../ui/Card";
import { SourceLink, type Place } from "../ui/controls";
import { Figures, Pairs, type Pair } from "../ui/Pairs";
import { Table } from "../ui/Table";
import { useAnswer } from "../useAnswer";

interface Finding extends Place {
  title: string;
  name: string | null;
  cost_s: number | null;
  bytes: number | null;
  evidence: string;
  advice: string;
  command: string | null;
}

function Advice(): VNode {
  const asked = useReport<Finding>(requests.advice);
  const costOf = ({ cost_s, bytes: size }: Finding) =>
    cost_s ? `up to ${seconds(cost_s)}` : size ? bytes(size) : "";
  return (
    <Card title="Advice" hint="costliest first">
      <Loaded asked={asked} empty="None of the faults that `pprof advise` knows costs much here.">
        {({ rows }) =>
          rows.map((row) => (
            <article class="finding">
              <h3>
                {row.title}
                {row.name && `: ${row.name}`} <SourceLink place={row} />
                <span class="cost">{costOf(row)}</span>
              </h3>
              <p>
                <Prose text={row.evidence} />
              </p>
              <p class="hint">
                <Prose text={row.advice} />
              </p>
              {row.command && (
                <p class="hint">
                  <code>{row.command}</code>
                </p>
              )}
            </article>
          ))
        }
      </Loaded>
    </Card>
  );
}

function Efficiency(): VNode {
  const asked = useReport<{ metric: string; value: number | null; meaning: string }>(
    requests.efficiency,
  );
  return (
    <Card title="Efficiency" hint="100% is no loss">
      <Loaded asked={asked} empty="Efficiency needs a run that uses MPI.">
        {({ rows }) =>
          rows.map(({ metric, value, meaning }) => (
            <div class="gauge" data-metric={metric} data-value={value}>
              <h3>
                {phrase(metric)}
                <span>{value === null ? "" : percent(value)}</span>
              </h3>
              <b>
                <i style={{ width: percent(value ?? 0), background: BLUE }} />
              </b>
              <p class="hint">{meaning}</p>
            </div>
          ))
        }
      </Loaded>
    </Card>
  );
}

function Groups(): VNode {
  const asked = useReport<{ group: string; calls: number; excl_s: number; share: number }>(
    requests.groups,
  );
  return (
    <Card title="Time by group" hint={`exclusive, ${overRanks()}`}>
      <Loaded asked={asked} quiet>
        {({ rows }) => (
          <Table
            rows={rows}
            columns={[
              { title: "Group", value: (row) => row.group },
              {
                title: "Time",
                value: (row) => row.excl_s,
                format: seconds,
                bar: (row) => groupSwatch(row.group).colour,
              },
              { title: "Share", value: (row) => row.share, format: percent },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}

function Leaders(): VNode {
  const asked = useReport<Routine & Measures>(requests.routines);
  return (
    <Card title="Leading routines" hint={`exclusive, ${overRanks()}`}>
      <Loaded asked={asked} quiet>
        {({ rows }) => {
          const total = sum(rows, (row) => row.excl_s) || 1;
          return (
            <Table
              rows={rows.slice(0, 6)}
              onPick={({ name }) => set({ view: "profile", routine: name })}
              columns={[
                { title: "Routine", value: (row) => row.name },
                {
                  title: "Time",
                  value: (row) => row.excl_s,
                  format: seconds,
                  bar: (row) => routineSwatch(row).colour,
                },
                { title: "Share", value: (row) => row.excl_s / total, format: percent },
              ]}
            />
          );
        }}
      </Loaded>
    </Card>
  );
}

const MAIN_FACTS = ["command", "started", "directory", "hosts", "mpi_library", "converted_from"];
const MOST_HOSTS = 6;

function fewHosts(list: string): string {
  const hosts = list.split(", ");
  if (hosts.length <= MOST_HOSTS) return list;
  return `${count(hosts.length)}, from ${hosts[0]} to ${hosts.at(-1)}`;
}

export function Overview(): VNode {
  const asked = useAnswer<Rows<{ key: string; value: string }>>(requests.info);
  const all = asked.data?.rows ?? [];
  const known = new Map(all.map(({ key, value }) => [key, value]));
  known.set("hosts", fewHosts(known.get("hosts") ?? ""));
  const figures: Pair[] = [
    ["Run time", known.has("wall_s") ? seconds(Number(known.get("wall_s"))) : "…"],
    ["Ranks", count(facts().size)],
    ["Threads", known.has("threads") ? count(Number(known.get("threads"))) : "…"],
    ["Traced events", hasTrace() ? amount(facts().events) : "none"],
  ];
  return (
    <>
      <Figures pairs={figures} />
      <div class="pile">
        <Advice />
        <Groups />
        <Leaders />
      </div>
      <div class="pile">
        <Efficiency />
        <Card title="The run">
          <Pairs
            pairs={MAIN_FACTS.map((key) => [phrase(key).replace("Mpi", "MPI"), known.get(key)])}
          />
          <details>
            <summary>All facts and settings</summary>
            <Pairs pairs={all.map(({ key, value }) => [key, value])} />
          </details>
          <Notes notes={run.value.notes} />
        </Card>
      </div>
    </>
  );
}
