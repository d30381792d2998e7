// Draws figures over the rows, and finds the one under the pointer.
import { least, pairs } from "d3-array";
import { YELLOW } from "../colours";
import { inks } from "../theme";
import type { Scale } from "../ui/axes";
import type { Pen } from "../ui/Canvas";
import type { Corner, Figure, Layer } from "./links";
import type { Row } from "./rows";

export interface Layout {
  x: Scale;
  rows: Row[];
  rowHeight: number;
}

type Spot = [number, number];

interface Placed {
  figure: Figure;
  lines: Spot[][];
}

/** Around lines that have a colour of their own. */
export const OUTLINE = "#10151c";
const REACH = 4;

interface Style {
  width: number;
  dashes?: number[];
  colour?: string;
  /** Where in the row it runs, from 0 at the top. */
  level?: number;
}

export const STYLES: Record<Layer, Style> = {
  messages: { width: 1 },
  collectives: { width: 1, dashes: [4, 3], colour: "#ffffff" },
  forks: { width: 1.5, dashes: [2, 2] },
  transfers: { width: 5, colour: "#ffffff", level: 0.8 },
  waits: { width: 4, dashes: [2, 2], colour: "#ffffff", level: 0.2 },
  path: { width: 3, colour: YELLOW, level: 0.85 },
};

export function place(figures: Figure[], { x, rows, rowHeight }: Layout): Placed[] {
  const positions = new Map(rows.map((row, at) => [row.name, at]));
  return figures.flatMap((figure) => {
    const level = STYLES[figure.layer].level ?? 0.5;
    const rowOf = (corner: Corner, line: Corner[]): number => {
      if (corner.row !== null) return positions.get(corner.row) ?? NaN;
      // A line to a rank that is not shown ends at its own row's edge, and crosses no other.
      const shown = line.find(({ row }) => row !== null);
      return shown ? rowOf(shown, line) + (corner.rank < shown.rank ? -0.5 : 0.5) : NaN;
    };
    const lines = figure.lines.map((line) =>
      line.map((corner): Spot => [x(corner.time), (rowOf(corner, line) + level) * rowHeight]),
    );
    // A row may have been folded since the figures came.
    return lines.flat().some(([, y]) => Number.isNaN(y)) ? [] : [{ figure, lines }];
  });
}

function drawHead(pen: Pen, [fromX, fromY]: Spot, [x, y]: Spot): void {
  const angle = Math.atan2(y - fromY, x - fromX);
  pen.beginPath();
  pen.moveTo(x, y);
  for (const turn of [-0.4, 0.4])
    pen.lineTo(x - 7 * Math.cos(angle + turn), y - 7 * Math.sin(angle + turn));
  pen.fill();
}

function stroke(pen: Pen, lines: Spot[][], colour: string, width: number, dashes: number[] = []) {
  pen.beginPath();
  for (const line of lines)
    line.forEach(([x, y], at) => (at ? pen.lineTo(x, y) : pen.moveTo(x, y)));
  pen.strokeStyle = colour;
  pen.lineWidth = width;
  pen.setLineDash(dashes);
  pen.stroke();
}

const CROWD = 120;

export function drawFigures(pen: Pen, placed: Placed[], picked?: Figure): void {
  const isCrowded = placed.filter(({ figure }) => figure.layer === "messages").length > CROWD;
  pen.lineJoin = "round";
  pen.fillStyle = inks.value.text;
  for (const { figure, lines } of placed) {
    const { width, dashes, colour } = STYLES[figure.layer];
    const isMessage = figure.layer === "messages";
    pen.globalAlpha = isMessage && isCrowded ? 0.5 : 1;
    if (colour) stroke(pen, lines, OUTLINE, dashes ? width : width + 2);
    stroke(pen, lines, colour ?? inks.value.text, width, dashes);
    if ((isMessage && !isCrowded) || figure.layer === "forks")
      drawHead(pen, lines[0][0], lines[0][1]);
  }
  pen.globalAlpha = 1;
  for (const { lines } of placed.filter(({ figure }) => figure === picked)) {
    stroke(pen, lines, OUTLINE, 6);
    stroke(pen, lines, "#ffffff", 3);
  }
}

function distance(x: number, y: number, [x0, y0]: Spot, [x1, y1]: Spot): number {
  const [dx, dy] = [x1 - x0, y1 - y0];
  const along = Math.min(
    1,
    Math.max(0, ((x - x0) * dx + (y - y0) * dy) / (dx * dx + dy * dy || 1)),
  );
  return Math.hypot(x - x0 - along * dx, y - y0 - along * dy);
}

export function figureAt(placed: Placed[], x: number, y: number): Figure | undefined {
  const gapTo = ({ lines }: Placed) =>
    Math.min(...lines.flatMap((line) => pairs(line)).map(([a, b]) => distance(x, y, a, b)));
  const nearest = least([...placed].reverse(), gapTo);
  return nearest && gapTo(nearest) <= REACH ? nearest.figure : undefined;
}
