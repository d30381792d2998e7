// The server's picture of some rows, and how it is drawn. It can be drawn at any zoom, so the old
// one stands in while the next is on its way.
import { inkOn, type Routine } from "../colours";
import type { Scale } from "../ui/axes";
import { writeWithin, type Pen } from "../ui/Canvas";

export interface Scene {
  from_s: number;
  to_s: number;
  columns: number;
  events: number;
  all_events: number;
  is_exact: number;
}

export interface PictureRow {
  row: string;
  levels: number;
  /** Four numbers each: columns, upper name, lower name, and the lower part's level. */
  stripes: string;
}

export interface Picture {
  rows: PictureRow[];
  names: (Routine & { number: number })[];
  marks: { time_s: number; rank: number; name: string }[];
  scene: Scene[];
}

export interface Stripe {
  from: number;
  to: number;
  upper?: Routine;
  /** Missing, in spite of a share, where only the time in MPI is known. */
  lower?: Routine;
  share: number;
}

export interface Band {
  top: number;
  height: number;
}

const parsed = new WeakMap<PictureRow, Stripe[]>();

export function stripesOf(picture: Picture, row: PictureRow): Stripe[] {
  const known = parsed.get(row);
  if (known) return known;
  const { from_s, to_s, columns } = picture.scene[0];
  const names = new Map(picture.names.map((name) => [name.number, name]));
  const numbers = row.stripes.split(" ").map(Number);
  const timeAt = (column: number) => from_s + ((to_s - from_s) * column) / columns;
  const stripes: Stripe[] = [];
  for (let at = 0, column = 0; at < numbers.length; column += numbers[at], at += 4)
    stripes.push({
      from: timeAt(column),
      to: timeAt(column + numbers[at]),
      upper: names.get(numbers[at + 1]),
      lower: names.get(numbers[at + 2]),
      share: numbers[at + 3] / row.levels,
    });
  parsed.set(row, stripes);
  return stripes;
}

export type Painter = (routine: Routine | undefined, isLower: boolean) => string;

const LOWEST_FOR_NAMES = 13;

export function drawRow(
  pen: Pen,
  picture: Picture,
  row: PictureRow,
  x: Scale,
  { top, height }: Band,
  colourOf: Painter,
  withNames = false,
): void {
  const width = pen.canvas.clientWidth;
  for (const { from, to, upper, lower, share } of stripesOf(picture, row)) {
    const [start, end] = [Math.max(0, Math.round(x(from))), Math.min(width, Math.round(x(to)))];
    if (end <= start || (!upper && !share)) continue;
    const lowerHeight = upper ? Math.round(height * share) : height;
    let colour = "";
    if (lowerHeight < height) {
      pen.fillStyle = colour = colourOf(upper, false);
      pen.fillRect(start, top, end - start, height - lowerHeight);
    }
    if (lowerHeight > 0) {
      pen.fillStyle = colour = colourOf(lower, true);
      pen.fillRect(start, top + height - lowerHeight, end - start, lowerHeight);
    }
    const only = share === 0 ? upper : upper ? undefined : lower;
    if (withNames && only && end - start > 40 && height >= LOWEST_FOR_NAMES) {
      pen.fillStyle = inkOn(colour);
      writeWithin(pen, only.name, start, end, top + height / 2);
    }
  }
}
