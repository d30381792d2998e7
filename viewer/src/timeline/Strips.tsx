// The rows themselves, under their time axis.
import type { VNode } from "preact";
import { swatchOf, VERMILION, type Routine } from "../colours";
import { moment, percent } from "../format";
import type { Period } from "../run";
import { get } from "../state";
import { inks, isDark } from "../theme";
import { AXIS_HEIGHT, drawAxis, scale, zooming } from "../ui/axes";
import { Canvas, type Pen, type Point } from "../ui/Canvas";
import type { Description } from "../ui/Pairs";
import type { Figure, Item } from "./links";
import { drawFigures, figureAt, place } from "./overlay";
import { drawRow, stripesOf, type Painter, type Picture } from "./picture";
import { RowLabels } from "./RowLabels";
import { isOneThread, type Row } from "./rows";

export interface Picked {
  item: Item;
  figure?: Figure;
}

interface Props {
  picture: Picture;
  rows: Row[];
  rowHeight: number;
  period: Period;
  figures?: Figure[];
  picked?: Picked;
  onPick?: (picked: Picked) => void;
}

const MARK_SIZE = 5;

/** With a filter, the routines that match are the lower part, and the rest is pale. */
function painter(): Painter {
  const colours = new Map<Routine, string>();
  const pale = get("match") && (isDark.value ? "#4a5462" : "#d3d9e0");
  return (routine, isLower) => {
    if (pale && !isLower) return pale;
    if (!routine) return VERMILION;
    if (!colours.has(routine)) colours.set(routine, swatchOf(routine).colour);
    return colours.get(routine) ?? VERMILION;
  };
}

export function Strips(props: Props): VNode {
  const { picture, rows, rowHeight, period, figures = [], picked, onPick } = props;
  const bottom = rows.length * rowHeight;
  const layoutFor = (width: number) => ({ x: scale(period, 0, width), rows, rowHeight });
  const pictureOf = (name?: string) => picture.rows.find((each) => each.row === name);

  const draw = (pen: Pen, width: number) => {
    const layout = layoutFor(width);
    const colourOf = painter();
    const height = rowHeight - (rowHeight > 20 ? 3 : 1);
    rows.forEach(({ name }, at) => {
      const [row, band] = [pictureOf(name), { top: at * rowHeight, height }];
      pen.fillStyle = inks.value.well;
      pen.fillRect(0, band.top, width, height);
      if (row) drawRow(pen, picture, row, layout.x, band, colourOf, true);
    });
    drawAxis(pen, period, layout.x, bottom);
    pen.fillStyle = inks.value.text;
    for (const { time_s } of picture.marks)
      pen.fill(new Path2D(`M${layout.x(time_s)} ${bottom}l${MARK_SIZE} 7h${-2 * MARK_SIZE}z`));
    pen.beginPath();
    pen.rect(0, 0, width, bottom);
    pen.clip();
    drawFigures(pen, place(figures, layout), picked?.figure);
  };

  const describeMark = ({ x, width }: Point): Description | undefined => {
    const position = layoutFor(width).x;
    const mark = picture.marks.find(({ time_s }) => Math.abs(position(time_s) - x) <= MARK_SIZE);
    return (
      mark && { title: mark.name, pairs: [[`Mark of rank ${mark.rank}`, moment(mark.time_s)]] }
    );
  };

  const pickAt = ({ x, y, width }: Point): Picked | undefined => {
    const layout = layoutFor(width);
    const figure = figureAt(place(figures, layout), x, y);
    if (figure) return { figure, item: figure.item() };
    const [row, time] = [rows[Math.floor(y / rowHeight)], layout.x.invert(x)];
    const drawn = pictureOf(row?.name);
    const stripe =
      drawn && stripesOf(picture, drawn).find(({ from, to }) => from <= time && time < to);
    if (!stripe || (!stripe.upper && !stripe.share)) return undefined;
    const { upper, lower, share } = stripe;
    const lowerName = lower?.name ?? "MPI";
    const isMixed = upper && share > 0;
    const item: Item = {
      title: isMixed ? `${upper.name} and ${lowerName}` : (upper?.name ?? lowerName),
      pairs: [
        ["Row", row.name.startsWith("h") ? row.host?.name : row.label],
        ["At", moment(time, (period.to - period.from) / width)],
        [get("match") ? "Filtered" : "In MPI", isMixed ? `about ${percent(share)}` : null],
      ],
      probes: isOneThread(row.name) ? [{ title: "Call", row: row.name, time }] : [],
    };
    return { item };
  };

  return (
    <div
      class="strips"
      data-axis={`${period.from} ${period.to}`}
      data-drawn={`${picture.scene[0].from_s} ${picture.scene[0].to_s}`}
    >
      <RowLabels rows={rows} height={rowHeight} />
      <Canvas
        label="Timeline"
        height={bottom + AXIS_HEIGHT}
        draw={draw}
        {...zooming(period)}
        describe={(point) => (point.y < bottom ? pickAt(point)?.item : describeMark(point))}
        onPick={(point) => {
          const found = point.y < bottom && pickAt(point);
          if (found) onPick?.(found);
        }}
      />
    </div>
  );
}
