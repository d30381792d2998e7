// Plots under the timeline, on its axis: counters, user events, the heap and messages in flight.
import type { ComponentChildren, VNode } from "preact";
import { isExport, withParameters } from "../api";
import { BLUE, GREEN, VERMILION } from "../colours";
import { amount, bytes, type Format } from "../format";
import { requests } from "../requests";
import { countsTime, facts, narrowed, overRanks, period, run, useReport } from "../run";
import { getList, SEPARATOR, set, toggled } from "../state";
import { Loaded } from "../ui/Card";
import { Legend, Select } from "../ui/controls";
import { HEAP_LAYERS, heapSteps, type HeapMap } from "../ui/heap";
import { Steps } from "../ui/Plot";
import { useAnswer } from "../useAnswer";
import { GUTTER } from "./RowLabels";

const SIZE = { height: 105, left: GUTTER };

interface TrackProps {
  title: string;
  onClose: () => void;
  indented?: boolean;
  legend?: ComponentChildren;
  children: ComponentChildren;
}

export function Track({ title, onClose, indented, legend, children }: TrackProps): VNode {
  return (
    <section class="track" aria-label={title}>
      <header>
        <button class="link" onClick={onClose} aria-label={`Close ${title}`}>
          ×
        </button>
        <h3>{title}</h3>
        {legend}
      </header>
      <div style={{ marginLeft: indented ? GUTTER : 0 }}>{children}</div>
    </section>
  );
}

function Heap(): VNode {
  const asked = useAnswer<HeapMap>(narrowed(requests.heap, { rows: 1 }));
  return (
    <Loaded asked={asked} quiet>
      {(map) => (
        <Steps
          label="Heap"
          {...SIZE}
          xRange={period()}
          steps={heapSteps(map)}
          layers={HEAP_LAYERS}
          format={bytes}
        />
      )}
    </Loaded>
  );
}

function InFlight({ unit }: { unit: "bytes" | "messages" }): VNode {
  const asked = useReport<{ time_s: number; bytes: number; messages: number }>(requests.inFlight);
  return (
    <Loaded asked={asked} empty="No message is under way in this window." quiet>
      {({ rows }) => (
        <Steps
          label="In flight"
          {...SIZE}
          xRange={period()}
          steps={rows.map((row, at) => ({
            from: row.time_s,
            to: rows[at + 1]?.time_s ?? period().to,
            values: [row[unit]],
          }))}
          layers={[{ label: "In flight", colour: VERMILION }]}
          format={unit === "bytes" ? bytes : amount}
        />
      )}
    </Loaded>
  );
}

function Counter({ kind, name, columns }: { kind: string; name: string; columns: number }): VNode {
  const request = withParameters("counter", { [kind]: name, rows: "all", columns });
  const asked = useAnswer<{ points: { from_s: number; to_s: number; value: number }[] }>(
    narrowed(request),
  );
  const format: Format =
    kind === "event" ? amount : (rate) => `${amount(rate)}${countsTime(name) ? " s" : ""}/s`;
  return (
    <Loaded asked={asked}>
      {({ points }) => (
        <Steps
          label={name}
          {...SIZE}
          xRange={period()}
          steps={points.map((point) => ({
            from: point.from_s,
            to: point.to_s,
            values: [point.value],
          }))}
          layers={[{ label: name, colour: kind === "event" ? BLUE : GREEN }]}
          format={format}
        />
      )}
    </Loaded>
  );
}

function titleOf(plot: string): string {
  const name = plot.slice(plot.indexOf(":") + 1);
  if (plot.startsWith("name:")) return `${name} a second, over all threads`;
  if (plot.startsWith("event:")) return `${name}, mean`;
  return plot === "heap"
    ? `Heap ${overRanks()}`
    : `${plot === "bytes" ? "Bytes" : "Messages"} in flight`;
}

const toggle = (plot: string) => set({ plots: toggled(getList("plots"), plot).join(SEPARATOR) });

export function AddTrack(): VNode {
  const events = useAnswer<{ rows: { name: string }[] }>(
    isExport ? null : "report/events?total&limit=100",
  );
  const plots = [
    ...(isExport ? [] : run.value.counters.map(({ name }) => `name:${name}`)),
    ...new Set(events.data?.rows.map(({ name }) => `event:${name}`)),
    "messages",
    "bytes",
    "heap",
  ].filter((plot) => !getList("plots").includes(plot));
  const textOf = (plot: string) =>
    plot === "heap" && !facts().has_heap ? "Heap (needs --heap)" : titleOf(plot);
  return (
    <Select
      key={plots.length}
      label="Plot"
      value=""
      options={[["", "Add…"], ...plots.map((plot): [string, string] => [plot, textOf(plot)])]}
      onChange={toggle}
    />
  );
}

export function Tracks({ columns }: { columns: number }): VNode {
  const contentOf = (plot: string) => {
    const at = plot.indexOf(":");
    if (at > 0)
      return <Counter kind={plot.slice(0, at)} name={plot.slice(at + 1)} columns={columns} />;
    return plot === "heap" ? <Heap /> : <InFlight unit={plot === "bytes" ? "bytes" : "messages"} />;
  };
  return (
    <>
      {getList("plots").map((plot) => (
        <Track
          key={plot}
          title={titleOf(plot)}
          onClose={() => toggle(plot)}
          legend={plot === "heap" && <Legend swatches={HEAP_LAYERS} />}
        >
          {contentOf(plot)}
        </Track>
      ))}
    </>
  );
}
