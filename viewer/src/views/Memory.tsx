// The heap over time, as a heat map of ranks, and what was live at a moment.
import { max } from "d3-array";
import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { isExport } from "../api";
import { BLUE, VERMILION } from "../colours";
import { bytes, count, moment } from "../format";
import { parseRanks, rankPhrase, ranksText } from "../ranks";
import { requests } from "../requests";
import {
  facts,
  hasTrace,
  narrowed,
  overRanks,
  period,
  shownRanks,
  useReport,
  type Period,
} from "../run";
import { get, getNumber, set } from "../state";
import { inks } from "../theme";
import { AXIS_HEIGHT, drawAxis, scale, zooming } from "../ui/axes";
import { Canvas, type Pen, type Point } from "../ui/Canvas";
import { Card, Lacking, Loaded } from "../ui/Card";
import { Dot, Legend, SourceLink, type Place } from "../ui/controls";
import { HEAP_LAYERS, heapSteps, numbersOf, type HeapMap } from "../ui/heap";
import { heatColour, HeatLegend } from "../ui/heat";
import { PLOT_LEFT, Steps } from "../ui/Plot";
import { Table } from "../ui/Table";
import { useAnswer } from "../useAnswer";

const pickedTime = () => (Number.isNaN(getNumber("at")) ? undefined : getNumber("at"));
const rangeOf = ({ total: [{ from_s, to_s }] }: HeapMap): Period =>
  hasTrace() ? period() : { from: from_s, to: to_s };

function pick(time: number, holder?: string): void {
  if (!isExport) set({ at: Math.max(0, time).toFixed(6), holder });
}

function HeatMap({ map }: { map: HeapMap }): VNode {
  const rows = useMemo(() => map.rows.map((row) => numbersOf(row.bytes)), [map]);
  const labels = map.rows.map(({ rank, last_rank }) =>
    rank === last_rank ? `${rank}` : `${rank}-${last_rank}`,
  );
  const most = max(rows, (row) => max(row)) || 1;
  const height = Math.max(3, Math.min(28, Math.floor(200 / rows.length)));
  const [range, bottom] = [rangeOf(map), height * rows.length];
  const timeOf = scale({ from: 0, to: rows[0].length }, map.total[0].from_s, map.total[0].to_s);

  const draw = (pen: Pen, width: number) => {
    const x = scale(range, PLOT_LEFT, width);
    pen.textAlign = "right";
    rows.forEach((row, at) => {
      row.forEach((value, column) => {
        const [start, end] = [column, column + 1].map((edge) =>
          Math.max(PLOT_LEFT, Math.round(x(timeOf(edge)))),
        );
        pen.fillStyle = value ? heatColour(value / most) : inks.value.well;
        pen.fillRect(start, at * height, end - start, height - Number(height > 8));
      });
      pen.fillStyle = inks.value.faint;
      if (at % Math.ceil(14 / height) === 0)
        pen.fillText(labels[at], PLOT_LEFT - 8, Math.max(6, (at + 0.5) * height));
    });
    drawAxis(pen, range, x, bottom);
    pen.fillStyle = inks.value.text;
    if (x(pickedTime() ?? NaN) >= PLOT_LEFT) pen.fillRect(x(pickedTime() ?? 0) - 1, 0, 2, bottom);
  };
  const cellAt = ({ x, y, width }: Point) => {
    const [time, row] = [scale(range, PLOT_LEFT, width).invert(x), Math.floor(y / height)];
    const value = x < PLOT_LEFT ? undefined : rows[row]?.[Math.floor(timeOf.invert(time))];
    return value === undefined ? undefined : { time, value, label: labels[row] };
  };
  return (
    <>
      <Canvas
        label="Heat map of the heap"
        height={bottom + AXIS_HEIGHT}
        left={PLOT_LEFT}
        draw={draw}
        {...zooming(range)}
        describe={(point) => {
          const cell = cellAt(point);
          return (
            cell && {
              title: rankPhrase(cell.label),
              pairs: [[moment(cell.time, 1e-4), bytes(cell.value)]],
            }
          );
        }}
        onPick={(point) => {
          const cell = cellAt(point);
          if (cell) pick(cell.time, cell.label);
        }}
      />
      <HeatLegend least={0} most={most} format={bytes} />
    </>
  );
}

interface Holder extends Place {
  owner: string;
  routine: string | null;
  allocs: number;
  peak_bytes: number;
  live_bytes?: number;
  leaked_bytes: number;
}

function Holders(): VNode {
  const at = pickedTime();
  const among = new Set(parseRanks(get("holder"), facts().size));
  const ranks = ranksText(shownRanks().filter((rank) => among.has(rank)));
  // Only a window puts the heap's times on the trace's axis.
  const moments = { at, from: hasTrace() ? 0 : null, to: null, ranks: ranks || get("ranks") };
  const asked = useReport<Holder>(requests.heapSites, at === undefined ? {} : moments);
  const colourOf = (row: Holder) => (row.owner === "mpi" ? VERMILION : BLUE);
  return (
    <Card
      title={at === undefined ? "Live at each rank's peak" : `Live at ${at} s`}
      hint={at !== undefined && ranks ? rankPhrase(ranks) : overRanks()}
      tools={
        at !== undefined && (
          <button onClick={() => set({ at: null, holder: null })}>At the peak</button>
        )
      }
      wide
    >
      <Loaded asked={asked} empty="Nothing was live then." quiet>
        {({ rows }) => (
          <Table
            rows={rows}
            first={10}
            columns={[
              {
                title: "Allocated in",
                value: (row) => row.function ?? "",
                render: (row) => (
                  <>
                    <Dot colour={colourOf(row)} />
                    {row.routine ? `${row.routine} from ${row.function}` : row.function}
                  </>
                ),
              },
              {
                title: "Source",
                isOptional: true,
                value: (row) => row.file,
                render: (row) => row.file && <SourceLink place={row} />,
              },
              {
                title: "Live",
                value: (row) => row.live_bytes ?? row.peak_bytes,
                format: bytes,
                bar: colourOf,
              },
              { title: "Allocations", value: (row) => row.allocs, format: count },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}

export function Memory(): VNode {
  const asked = useAnswer<HeapMap>(facts().has_heap ? narrowed(requests.heap) : null);
  if (!facts().has_heap)
    return (
      <Lacking title="Memory" text="This run has no heap profile. `profrun --heap` records one." />
    );
  return (
    <>
      <Card
        title="Heap over time"
        hint={`${overRanks()}${isExport ? "" : "; click a moment to see what was live"}`}
        tools={<Legend swatches={HEAP_LAYERS} />}
        wide
      >
        <Loaded asked={asked}>
          {(map) => (
            <>
              <Steps
                label="Heap over time"
                height={170}
                xRange={rangeOf(map)}
                steps={heapSteps(map)}
                layers={HEAP_LAYERS}
                format={bytes}
                cursor={pickedTime()}
                onPick={(time) => pick(time)}
              />
              <h3>The highest of each rank</h3>
              <HeatMap map={map} />
            </>
          )}
        </Loaded>
      </Card>
      <Holders />
    </>
  );
}
