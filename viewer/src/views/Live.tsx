// A running job: where its ranks are, and their rates.
import { group, sum } from "d3-array";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { isExport, withParameters, type Rows } from "../api";
import { BLUE, VERMILION } from "../colours";
import { amount, bytes, count, percent, seconds } from "../format";
import { ranksText } from "../ranks";
import { facts } from "../run";
import { get } from "../state";
import { Card, Lacking, Loaded } from "../ui/Card";
import { Figures } from "../ui/Pairs";
import { Steps, type Step } from "../ui/Plot";
import { Table } from "../ui/Table";
import { useAnswer } from "../useAnswer";

interface Sighting {
  rank: number;
  host: string;
  status: string;
  where: string | null;
  wall_s: number;
  age_s: number;
  calls_per_s: number | null;
  mpi_share: number | null;
  sent_per_s: number | null;
}

const PAUSE_MS = 1000;
const MOST_STEPS = 600;
const RUNNING = "running";

const wallOf = (rows: Sighting[]) => rows.reduce((most, row) => Math.max(most, row.wall_s), 0);
const mpiShareOf = (rows: Sighting[]) => sum(rows, (row) => row.mpi_share) / rows.length;

function Places({ rows }: { rows: Sighting[] }): VNode {
  const places = [...group(rows, (row) => `${row.status} ${row.where}`).values()];
  return (
    <Table
      rows={places.sort((a, b) => a.length - b.length)}
      columns={[
        { title: "Where", value: (same) => same[0].where },
        { title: "Status", value: (same) => same[0].status },
        { title: "Ranks", value: (same) => ranksText(same.map((row) => row.rank)) },
        { title: "How many", value: (same) => same.length, format: count, bar: () => BLUE },
      ]}
    />
  );
}

function Rates({ rows }: { rows: Sighting[] }): VNode {
  return (
    <Table
      rows={rows}
      first={16}
      columns={[
        { title: "Rank", value: (row) => row.rank, format: String },
        { title: "Host", value: (row) => row.host },
        { title: "In MPI", value: (row) => row.mpi_share, format: percent, bar: () => VERMILION },
        { title: "Calls", value: (row) => row.calls_per_s, format: (rate) => `${amount(rate)}/s` },
        { title: "Sent", value: (row) => row.sent_per_s, format: (rate) => `${bytes(rate)}/s` },
        { title: "Age of data", value: (row) => row.age_s, format: seconds },
      ]}
    />
  );
}

function Watch(): VNode {
  const asked = useAnswer<Rows<Sighting>>(withParameters("report/watch", { ranks: get("ranks") }));
  const [history, setHistory] = useState<Step[]>([]);
  const rows = asked.data?.rows ?? [];
  const running = rows.filter((row) => row.status === RUNNING);
  useEffect(() => {
    if (running.length === 0) return;
    const to = wallOf(rows);
    const step = {
      from: history.at(-1)?.to ?? Math.max(0, to - 1),
      to,
      values: [mpiShareOf(running)],
    };
    setHistory([...history.slice(-MOST_STEPS), step]);
    const timer = setTimeout(asked.retry, PAUSE_MS);
    return () => clearTimeout(timer);
  }, [asked.data]);
  const steady = { ...asked, isLoading: false };
  return (
    <>
      {rows.length > 0 && (
        <Figures
          pairs={[
            ["Ranks running", `${count(running.length)} of ${count(rows.length)}`],
            ["Time so far", seconds(wallOf(rows))],
            ["In MPI", percent(mpiShareOf(rows))],
            ["Sent", `${bytes(sum(rows, (row) => row.sent_per_s))}/s`],
          ]}
        />
      )}
      <Card title="Where the ranks are" hint="the rarest place first" wide>
        <Loaded asked={steady}>{() => <Places rows={rows} />}</Loaded>
      </Card>
      {history.length > 0 && (
        <Card title="Share of time in MPI" hint="since this view was opened" wide>
          <Steps
            label="Share of time in MPI"
            height={130}
            xRange={{
              from: history[0].from,
              to: Math.max(history[0].from + 30, history[history.length - 1].to),
            }}
            xFormat={seconds}
            steps={history}
            layers={[{ label: "In MPI", colour: VERMILION }]}
            format={percent}
          />
        </Card>
      )}
      <Card title="Rates" wide>
        {rows.length > 0 && <Rates rows={rows} />}
      </Card>
    </>
  );
}

export function Live(): VNode {
  if (facts().is_running && !isExport) return <Watch />;
  return (
    <Lacking
      title="Live"
      text="This job is not running. Start `pprof view` while one is; `profrun --monitor` reaches ranks on other hosts."
    />
  );
}
