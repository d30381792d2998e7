// One thread's calls, each below its caller.
import { max } from "d3-array";
import type { VNode } from "preact";
import { withParameters } from "../api";
import { inkOn, swatchOf, type Routine } from "../colours";
import { moment } from "../format";
import { period } from "../run";
import { set } from "../state";
import { AXIS_HEIGHT, drawAxis, scale, zooming } from "../ui/axes";
import { Canvas, writeWithin, type Pen, type Point } from "../ui/Canvas";
import { Loaded } from "../ui/Card";
import { useAnswer } from "../useAnswer";
import type { Item } from "./links";
import { Track } from "./Tracks";

interface Call extends Routine {
  depth: number;
  from_s: number;
  to_s: number;
}

interface Props {
  row: string;
  columns: number;
  onPick: (item: Item) => void;
}

const LEVEL = 18;

function Calls({ calls, row, onPick }: Omit<Props, "columns"> & { calls: Call[] }): VNode {
  const bottom = LEVEL * (1 + (max(calls, (call) => call.depth) ?? 0));
  const draw = (pen: Pen, width: number) => {
    const x = scale(period(), 0, width);
    for (const call of calls) {
      const [start, end] = [
        Math.max(0, Math.round(x(call.from_s))),
        Math.min(width, Math.round(x(call.to_s))),
      ];
      const { colour } = swatchOf(call);
      pen.fillStyle = colour;
      pen.fillRect(start, call.depth * LEVEL, end - start - Number(end - start > 4), LEVEL - 1);
      pen.fillStyle = inkOn(colour);
      writeWithin(pen, call.name, start, end, (call.depth + 0.5) * LEVEL);
    }
    drawAxis(pen, period(), x, bottom);
  };
  const itemAt = ({ x, y, width }: Point): Item | undefined => {
    const [time, depth] = [scale(period(), 0, width).invert(x), Math.floor(y / LEVEL)];
    const call = calls.find(
      (each) => each.depth === depth && each.from_s <= time && time < each.to_s,
    );
    const probes = [{ title: "Call", row, time }];
    return (
      call && {
        title: call.name,
        pairs: [
          ["Depth", depth],
          ["At", moment(time)],
        ],
        probes,
      }
    );
  };
  return (
    <Canvas
      label="Call depth"
      height={bottom + AXIS_HEIGHT}
      draw={draw}
      {...zooming(period())}
      describe={itemAt}
      onPick={(point) => {
        const item = itemAt(point);
        if (item) onPick(item);
      }}
    />
  );
}

export function CallDepth({ row, columns, onPick }: Props): VNode {
  const asked = useAnswer<{ calls: Call[] }>(
    withParameters("depth", { ...period(), rows: row, columns }),
  );
  const title = `Calls of ${row.includes(".") ? "thread" : "rank"} ${row}`;
  return (
    <Track title={title} onClose={() => set({ focus: null })} indented>
      <Loaded asked={asked}>{({ calls }) => <Calls {...{ calls, row, onPick }} />}</Loaded>
    </Track>
  );
}
