// Draws a tree as a flame graph, with its root at the top.
import { max, sum } from "d3-array";
import type { VNode } from "preact";
import { inkOn, type Swatch } from "../colours";
import { percent } from "../format";
import { valueOf, type Metric } from "../metrics";
import { inks } from "../theme";
import { heaviestFirst, type Branch, type PathRow } from "../tree";
import { Canvas, writeWithin, type Pen, type Point } from "../ui/Canvas";
import { Legend, matchesFilter } from "../ui/controls";
import type { Pair } from "../ui/Pairs";
import { restrictTo } from "./Crumbs";

interface Props {
  roots: Branch[];
  /** The value of the state that holds the path to the enlarged subtree. */
  root?: string;
  metric: Metric;
  swatchOf: (branch: Branch) => Swatch;
  /** The tooltip's last line. */
  tally: (row: PathRow) => Pair;
}

/** Its start and width are shares of the whole. */
interface Box {
  branch: Branch;
  depth: number;
  start: number;
  width: number;
}

const LEVEL = 24;
const NARROWEST = 1 / 1000;

function boxesOf(branches: Branch[], column: string, total: number, start = 0, depth = 0): Box[] {
  return heaviestFirst(branches, column).flatMap((branch) => {
    const box = { branch, depth, start, width: valueOf(branch.row, column) / total };
    start += box.width;
    return box.width < NARROWEST
      ? []
      : [box, ...boxesOf(branch.children, column, total, box.start, depth + 1)];
  });
}

export function Flames({ roots, root, metric, swatchOf, tally }: Props): VNode {
  const { inclusive, exclusive, format } = metric;
  const boxes = boxesOf(roots, inclusive, sum(roots, ({ row }) => valueOf(row, inclusive)) || 1);
  const draw = (pen: Pen, width: number) => {
    for (const { branch, depth, start, width: share } of boxes) {
      const [left, right] = [start * width, (start + share) * width];
      const colour = matchesFilter(branch) ? swatchOf(branch).colour : inks.value.line;
      pen.fillStyle = colour;
      pen.fillRect(left, depth * LEVEL, Math.max(0.5, right - left - 1), LEVEL - 1);
      pen.fillStyle = inkOn(colour);
      const text = `${branch.name}  ${format(valueOf(branch.row, inclusive))}`;
      writeWithin(pen, text, left + 2, right, (depth + 0.5) * LEVEL);
    }
  };
  const boxAt = ({ x, y, width }: Point) =>
    boxes.find(
      (box) =>
        box.depth === Math.floor(y / LEVEL) &&
        x / width >= box.start &&
        x / width < box.start + box.width,
    );
  return (
    <>
      <Canvas
        label="Flame graph"
        height={LEVEL * (1 + (max(boxes, (box) => box.depth) ?? 0))}
        draw={draw}
        describe={(point) => {
          const box = boxAt(point);
          if (!box) return undefined;
          const { name, row } = box.branch;
          return {
            title: name,
            pairs: [
              ["Inclusive", `${format(valueOf(row, inclusive))} (${percent(box.width)})`],
              ["Exclusive", format(valueOf(row, exclusive))],
              tally(row),
            ],
          };
        }}
        onPick={(point) => {
          const box = boxAt(point);
          if (box) restrictTo(box.branch.row.path.slice(0, box.depth ? undefined : -1), root);
        }}
      />
      <Legend swatches={boxes.map((box) => swatchOf(box.branch))} />
    </>
  );
}
