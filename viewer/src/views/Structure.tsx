// Bursts, the computation between two MPI calls: their clusters, a histogram and a scatter plot.
import { extent, group, max, sum } from "d3-array";
import type { VNode } from "preact";
import { GREY, SERIES, type Swatch } from "../colours";
import { amount, count, percent, seconds, type Format } from "../format";
import { requests } from "../requests";
import { hasTrace, useReport } from "../run";
import { getChoice } from "../state";
import { Card, Empty, Lacking, Loaded } from "../ui/Card";
import { Columns, type Stack } from "../ui/Columns";
import { Choice, Dot, Legend } from "../ui/controls";
import { Scatter, type Spot } from "../ui/Scatter";
import { Table } from "../ui/Table";

interface Share {
  cluster: number | null;
  bursts: number;
  time_s: number;
}

type Cluster = Share &
  Record<"kind" | "after" | "before", string> &
  Record<"share" | "mean_s" | "stddev_s", number> & { ipc: number | null };
type Bin = Share & { metric: string; low: number; high: number };
type Cell = Share & { x_metric: string; x: number; y_metric: string | null; y: number | null };

const NO_BURSTS = "There is no computation between MPI calls here.";
const METRICS: Record<string, { title: string; format: Format }> = {
  duration_s: { title: "duration", format: seconds },
  frequency_hz: { title: "frequency", format: (rate) => `${amount(rate)}Hz` },
  ipc: { title: "instructions per cycle", format: amount },
};

const about = (metric: string) => METRICS[metric] ?? { title: metric, format: amount };

function swatchOf(cluster: number | null): Swatch {
  if (cluster === null) return { label: "in no cluster", colour: GREY };
  return { label: `cluster ${cluster}`, colour: SERIES[(cluster - 1) % SERIES.length] };
}

const legendOf = (rows: Share[]) => (
  <Legend
    swatches={[...new Set(rows.map((row) => row.cluster))]
      .sort((a, b) => (a ?? 1e9) - (b ?? 1e9))
      .map(swatchOf)}
  />
);

function Clusters(): VNode {
  const asked = useReport<Cluster>(requests.clusters);
  const colourOf = (row: Cluster) => swatchOf(row.cluster).colour;
  return (
    <Card title="Clusters" hint="of bursts, the computation between two MPI calls" wide>
      <Loaded asked={asked} empty={NO_BURSTS}>
        {({ rows }) => (
          <Table
            rows={rows}
            first={8}
            columns={[
              {
                title: "Cluster, and the calls around it",
                value: (row) => row.kind,
                render: (row) => (
                  <>
                    <Dot colour={colourOf(row)} />
                    {row.kind}: {row.after} → {row.before}
                  </>
                ),
              },
              { title: "Time", value: (row) => row.time_s, format: seconds, bar: colourOf },
              { title: "Share", value: (row) => row.share, format: percent },
              { title: "Bursts", value: (row) => row.bursts, format: count },
              { title: "Mean", value: (row) => row.mean_s, format: seconds },
              { title: "Std. dev.", value: (row) => row.stddev_s, format: seconds },
              { title: "IPC", value: (row) => row.ipc, format: amount, isOptional: true },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}

/** The edges grow by one factor, and empty bins have no row. */
function stacksOf(bins: Bin[], weight: "time_s" | "bursts"): Stack[] {
  const [least = 1] = extent(bins, (bin) => bin.low);
  const factor = bins[0].high / bins[0].low;
  const byPlace = group(bins, (bin) => Math.round(Math.log(bin.low / least) / Math.log(factor)));
  const { format } = about(bins[0].metric);
  return Array.from({ length: 1 + (max(byPlace.keys()) ?? 0) }, (_, at) => {
    const [low, own] = [least * factor ** at, byPlace.get(at) ?? []];
    return {
      label: format(low),
      title: `From ${format(low)} to ${format(low * factor)}`,
      parts: own.map((bin) => ({ ...swatchOf(bin.cluster), value: bin[weight] })),
      more: [["Bursts", count(sum(own, (bin) => bin.bursts))]],
    };
  });
}

const WEIGHTS = ["time", "bursts"];

function Histogram(): VNode {
  const asked = useReport<Bin>(requests.burstHistogram);
  const byMetric = group(
    asked.data?.rows.filter((bin) => bin.low > 0) ?? [],
    (bin) => about(bin.metric).title,
  );
  const metrics = [...byMetric.keys()];
  const bins = byMetric.get(getChoice("measure", metrics));
  const isTime = getChoice("weight", WEIGHTS) === "time";
  const tools = (
    <>
      {metrics.length > 1 && <Choice name="measure" label="Of" choices={metrics} />}
      <Choice name="weight" label="Height" choices={WEIGHTS} />
    </>
  );
  return (
    <Card title="Histogram" tools={tools}>
      <Loaded asked={asked} empty={NO_BURSTS} quiet>
        {() =>
          bins && (
            <>
              <Columns
                label="Histogram of bursts"
                axis={`A burst's ${about(bins[0].metric).title}`}
                stacks={stacksOf(bins, isTime ? "time_s" : "bursts")}
                format={isTime ? seconds : amount}
                height={300}
              />
              {legendOf(bins)}
            </>
          )
        }
      </Loaded>
    </Card>
  );
}

function Density(): VNode {
  const asked = useReport<Cell>(requests.burstDensity);
  const first = asked.data?.rows[0];
  const [x, y] = [about(first?.x_metric ?? ""), about(first?.y_metric ?? "bursts")];
  const spotsOf = (cells: Cell[]): Spot[] => {
    const heaviest = max(cells, (cell) => cell.time_s) || 1;
    return cells.map((cell) => ({
      x: cell.x,
      y: cell.y ?? cell.bursts,
      radius: 2 + 7 * Math.sqrt(cell.time_s / heaviest),
      colour: swatchOf(cell.cluster).colour,
      title: swatchOf(cell.cluster).label,
      pairs: [
        [x.title, x.format(cell.x)],
        ["Bursts", count(cell.bursts)],
        ["Time", seconds(cell.time_s)],
      ],
    }));
  };
  return (
    <Card title="Scatter" hint={first && `${y.title} against ${x.title}; size is time`}>
      <Loaded asked={asked} empty={NO_BURSTS} quiet>
        {({ rows }) => (
          <>
            <Scatter
              label="Clusters of bursts"
              spots={spotsOf(rows)}
              xFormat={x.format}
              yFormat={y.format}
              height={308}
              isLogarithmic
            />
            {legendOf(rows)}
            {!first?.y_metric && (
              <Empty text="`profrun --counters PAPI_TOT_INS,PAPI_TOT_CYC` clusters by instructions and their rate." />
            )}
          </>
        )}
      </Loaded>
    </Card>
  );
}

export function Structure(): VNode {
  if (!hasTrace())
    return (
      <Lacking title="Bursts" text="Bursts are found in a trace. `profrun --trace` records one." />
    );
  return (
    <>
      <Clusters />
      <Histogram />
      <Density />
    </>
  );
}
