// One rank's main loop, and its samples folded into a single detailed iteration.
import { groupSort, max } from "d3-array";
import type { VNode } from "preact";
import { isExport } from "../api";
import { BLUE, GREEN, GREY, SERIES, type Swatch } from "../colours";
import { amount, bytes, count, percent, seconds, type Format } from "../format";
import { valueOf } from "../metrics";
import { MOST_ITERATIONS, requests } from "../requests";
import { countsTime, hasTrace, shownRanks, useReport } from "../run";
import { get } from "../state";
import { Card, Lacking, Loaded } from "../ui/Card";
import { Dot, Field, Legend, SourceLink, type Place } from "../ui/controls";
import { Figures } from "../ui/Pairs";
import { Steps } from "../ui/Plot";
import { Scatter } from "../ui/Scatter";
import { Table } from "../ui/Table";
import type { Asked } from "../useAnswer";

type Slice = { position: number; function: string | null; share: number };
type Phase = Place & { from: number; to: number; duration_s: number; share: number };
type Access = { position: number; object: string; object_bytes: number; offset: number };
type Iteration = { iteration: number; duration_s: number };
type Loop = Record<"iterations" | "period_s" | "stddev_s" | "share", number>;

const MOST_COLOURS = SERIES.length;
const ITERATION = { from: 0, to: 1 };
const along: Format = (position) => `${Math.round(100 * position)}%`;
const rank = () => get("rank", String(shownRanks()[0]));

/** An export of chosen ranks holds the rows of them all. */
function useRank<Row>(request: string, isFolded = false): Asked<{ rows: Row[] }> {
  const more = { ranks: rank(), region: isFolded ? get("region") : null };
  const asked = useReport<Row & { rank: number }>(request, more);
  const rows = asked.data?.rows.filter((row) => row.rank === asked.data?.rows[0].rank) ?? [];
  return { ...asked, data: asked.data && { ...asked.data, rows } };
}

/** The heaviest names get a colour each. */
function paletteOf<Row>(rows: Row[], nameOf: (row: Row) => string): (name: string) => Swatch {
  const leaders = groupSort(rows, (same) => -same.length, nameOf).slice(0, MOST_COLOURS);
  return (name) =>
    leaders.includes(name)
      ? { label: name, colour: SERIES[leaders.indexOf(name)] }
      : { label: "others", colour: GREY };
}

function Rates({ slices }: { slices: Slice[] }): VNode {
  const half = 0.5 / slices.length;
  const columns = Object.keys(slices[0]).filter((key) => key.startsWith("rate_") || key === "ipc");
  const plotOf = (column: string) => {
    const name = column.replace("rate_", "");
    const unit = column === "ipc" ? "" : countsTime(name) ? " s/s" : "/s";
    return (
      <>
        <h3>{column === "ipc" ? "Instructions per cycle" : name}</h3>
        <Steps
          label={name}
          height={90}
          xRange={ITERATION}
          xFormat={along}
          steps={slices.map((slice) => ({
            from: slice.position - half,
            to: slice.position + half,
            values: [valueOf(slice, column)],
          }))}
          layers={[{ label: name, colour: GREEN }]}
          format={(rate) => amount(rate) + unit}
        />
      </>
    );
  };
  return <>{columns.map(plotOf)}</>;
}

function Functions({
  slices,
  swatchOf,
}: {
  slices: Slice[];
  swatchOf: (name: string) => Swatch;
}): VNode {
  const half = 0.5 / slices.length;
  const swatches = slices.map((slice) => swatchOf(slice.function ?? ""));
  const layers = [...new Map(swatches.map((swatch) => [swatch.label, swatch])).values()];
  const steps = slices.map(({ position, share }, at) => ({
    from: position - half,
    to: position + half,
    values: layers.map(({ label }) => (label === swatches[at].label ? share : 0)),
  }));
  return (
    <>
      <h3>The leading function, and its share of the samples</h3>
      <Steps
        label="Folded iteration"
        height={130}
        xRange={ITERATION}
        xFormat={along}
        {...{ steps, layers }}
        format={along}
      />
      <Legend swatches={layers} />
    </>
  );
}

function Accesses(): VNode | null {
  const accesses = useRank<Access>(requests.foldedAccesses, true).data?.rows.filter(
    (row) => row.object_bytes,
  );
  if (!accesses?.length) return null;
  const swatchOf = paletteOf(accesses, (access) => access.object);
  const spots = accesses.map(({ position, object, object_bytes, offset }) => ({
    x: position,
    y: offset / object_bytes,
    radius: 2,
    colour: swatchOf(object).colour,
    title: object,
    pairs: [["Offset", `${bytes(offset)} of ${bytes(object_bytes)}`]] as [string, string][],
  }));
  return (
    <>
      <h3>Sampled accesses, by their place in their object</h3>
      <Scatter label="Accesses" spots={spots} height={150} xFormat={along} yFormat={along} />
      <Legend swatches={accesses.map((access) => swatchOf(access.object))} />
    </>
  );
}

function Folded(): VNode {
  const asked = useRank<Slice>(requests.fold, true);
  const phases = useRank<Phase>(requests.foldedPhases, true).data?.rows ?? [];
  const swatchOf = paletteOf(asked.data?.rows ?? [], (slice) => slice.function ?? "");
  const colourOf = (phase: Phase) => swatchOf(phase.function ?? "").colour;
  const tools = !isExport && (
    <>
      <Field name="rank" label="Rank" placeholder={rank()} size={4} pattern="[0-9]+" />
      <Field name="region" label="Region" placeholder="the main loop" size={14} />
    </>
  );
  return (
    <Card
      title="Folded iteration"
      hint="the samples of all iterations, laid over each other"
      tools={tools}
      wide
    >
      <Loaded asked={asked} empty="Folding needs samples. `profrun --sample` takes them.">
        {({ rows }) => (
          <>
            <Functions slices={rows} swatchOf={swatchOf} />
            <Rates slices={rows} />
            <Accesses />
            <Table
              rows={phases}
              first={8}
              fixed
              columns={[
                {
                  title: "Phase",
                  value: (phase) => phase.function ?? "",
                  render: (phase) => (
                    <>
                      <Dot colour={colourOf(phase)} />
                      {phase.function}
                    </>
                  ),
                },
                {
                  title: "Source",
                  value: (phase) => phase.file,
                  render: (phase) => phase.file && <SourceLink place={phase} />,
                },
                { title: "From", value: (phase) => phase.from, format: along },
                { title: "To", value: (phase) => phase.to, format: along },
                {
                  title: "Duration",
                  value: (phase) => phase.duration_s,
                  format: seconds,
                  bar: colourOf,
                },
              ]}
            />
          </>
        )}
      </Loaded>
    </Card>
  );
}

function Durations(): VNode {
  const asked = useRank<Iteration>(requests.iterations);
  return (
    <Card
      title="Each iteration's duration"
      hint={
        asked.data?.rows.length === MOST_ITERATIONS
          ? `the first ${count(MOST_ITERATIONS)}, by number`
          : "by number"
      }
      wide
    >
      <Loaded
        asked={asked}
        empty="No repeating structure was found. A timer around the loop's body shows it."
        quiet
      >
        {({ rows }) => (
          <Steps
            label="Durations"
            height={130}
            xRange={{
              from: rows[0].iteration - 0.5,
              to: 0.5 + (max(rows, (row) => row.iteration) ?? 0),
            }}
            xFormat={count}
            steps={rows.map(({ iteration, duration_s }) => ({
              from: iteration - 0.5,
              to: iteration + 0.5,
              values: [duration_s],
            }))}
            layers={[{ label: "Duration", colour: BLUE }]}
            format={seconds}
          />
        )}
      </Loaded>
    </Card>
  );
}

function MainLoop(): VNode | null {
  const loop = useRank<Loop>(requests.loop).data?.rows[0];
  if (!loop?.iterations) return null;
  return (
    <Figures
      pairs={[
        [`Iterations of rank ${rank()}`, count(loop.iterations)],
        ["Period (median)", seconds(loop.period_s)],
        ["Standard deviation", seconds(loop.stddev_s)],
        ["Share of the run", percent(loop.share)],
      ]}
    />
  );
}

export function Folding(): VNode {
  if (!hasTrace())
    return (
      <Lacking
        title="Iteration"
        text="Folding needs samples and a trace. `profrun --sample` records both."
      />
    );
  return (
    <>
      <MainLoop />
      <Folded />
      <Durations />
    </>
  );
}
