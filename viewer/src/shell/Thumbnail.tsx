// The whole run in one strip, with the window marked on it.
import type { VNode } from "preact";
import { BLUE, VERMILION } from "../colours";
import { moment } from "../format";
import { requests } from "../requests";
import { isZoomed, period, wholePeriod, zoomTo } from "../run";
import { inks } from "../theme";
import { drawRow, type Picture } from "../timeline/picture";
import { scale } from "../ui/axes";
import { Canvas, type Pen } from "../ui/Canvas";
import { Legend } from "../ui/controls";
import { useAnswer } from "../useAnswer";

const HEIGHT = 34;
const LEGEND = [
  { label: "Work", colour: BLUE },
  { label: "MPI", colour: VERMILION },
];

export function Thumbnail(): VNode {
  const { data } = useAnswer<Picture>(requests.thumbnail);
  const [whole, { from, to }] = [wholePeriod(), period()];
  const timeAt = scale({ from: 0, to: 1 }, whole.from, whole.to);
  const draw = (pen: Pen, width: number) => {
    const x = scale(whole, 0, width);
    if (data)
      drawRow(pen, data, data.rows[0], x, { top: 0, height: HEIGHT }, (_, isLower) =>
        isLower ? VERMILION : BLUE,
      );
    if (!isZoomed()) return;
    pen.globalAlpha = 0.7;
    pen.fillStyle = inks.value.card;
    pen.fillRect(0, 0, x(from), HEIGHT);
    pen.fillRect(x(to), 0, width, HEIGHT);
    pen.globalAlpha = 1;
    pen.strokeStyle = inks.value.text;
    pen.lineWidth = 2;
    pen.strokeRect(x(from), 1, Math.max(1, x(to) - x(from)), HEIGHT - 2);
  };
  return (
    <div class="thumbnail">
      <Legend swatches={LEGEND} />
      <Canvas
        label="The whole run, with its share of time in MPI at the bottom"
        height={HEIGHT}
        draw={draw}
        describe={({ x, width }) => ({
          title: moment(timeAt(x / width), (whole.to - whole.from) / width),
          pairs: [["Drag", "to choose a window"]],
        })}
        onRange={(start, end) => zoomTo({ from: timeAt(start), to: timeAt(end) })}
        onPick={({ x, width }) => {
          const middle = timeAt(x / width);
          zoomTo({ from: middle - (to - from) / 2, to: middle + (to - from) / 2 });
        }}
      />
    </div>
  );
}
