// The call tree as a flame graph, with its root at the top.
import { max, sum } from "d3-array";
import type { VNode } from "preact";
import { inkOn, swatchOf } from "../colours";
import { count, percent } from "../format";
import { valueOf } from "../metrics";
import { inks } from "../theme";
import { heaviestFirst, useTree, type Branch } from "../tree";
import { Canvas, writeWithin, type Pen, type Point } from "../ui/Canvas";
import { Card, Loaded } from "../ui/Card";
import { ColourChoice, Legend, matchesFilter, MetricSelect, RoutineFilter } from "../ui/controls";
import { treeMetric } from "./CallTree";
import { Crumbs, restrictTo } from "./Crumbs";

/** Its start and width are shares of the whole. */
interface Box {
  branch: Branch;
  depth: number;
  start: number;
  width: number;
}

const LEVEL = 26;
const NARROWEST = 1 / 4000;

function boxesOf(branches: Branch[], total: number, start = 0, depth = 0): Box[] {
  const column = treeMetric().inclusive;
  return heaviestFirst(branches, column).flatMap((branch) => {
    const box = { branch, depth, start, width: valueOf(branch.row, column) / total };
    start += box.width;
    return box.width < NARROWEST
      ? []
      : [box, ...boxesOf(branch.children, total, box.start, depth + 1)];
  });
}

function Flames({ roots }: { roots: Branch[] }): VNode {
  const { inclusive, exclusive, format } = treeMetric();
  const boxes = boxesOf(roots, sum(roots, ({ row }) => valueOf(row, inclusive)) || 1);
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
              ["Calls", count(row.calls)],
            ],
          };
        }}
        onPick={(point) => {
          const box = boxAt(point);
          if (box) restrictTo(box.branch.row.path.slice(0, box.depth ? undefined : -1));
        }}
      />
      <Legend swatches={boxes.map((box) => swatchOf(box.branch))} />
    </>
  );
}

export function FlameGraph(): VNode {
  const { asked, roots } = useTree();
  return (
    <Card
      title="Flame graph"
      hint="width is the inclusive value over all ranks; click to enlarge"
      wide
      tools={
        <>
          <MetricSelect without="Calls" />
          <ColourChoice />
          <RoutineFilter />
        </>
      }
    >
      <Crumbs />
      <Loaded asked={asked}>{() => <Flames roots={roots} />}</Loaded>
    </Card>
  );
}
