// The call tree, as a table that folds.
import { sum } from "d3-array";
import type { VNode } from "preact";
import { mainGroup, ranking, swatchOf } from "../colours";
import { count, percent, seconds } from "../format";
import { metric, metrics, valueOf, type Metric } from "../metrics";
import { MOST_PATHS } from "../requests";
import { overRanks, shownRanks } from "../run";
import { get, getList, getNumber, SEPARATOR, set, toggled } from "../state";
import { heaviestFirst, useTree, type Branch } from "../tree";
import { Card, Empty, Loaded } from "../ui/Card";
import { Dot, MetricSelect } from "../ui/controls";
import { Table, type Column } from "../ui/Table";
import { Crumbs, restrictTo } from "./Crumbs";

interface Line extends Branch {
  key: string;
  depth: number;
  isOpen: boolean;
}

const USUAL_DEPTH = 4;

/** Calls have no inclusive value. */
export const treeMetric = (): Metric => (metric().name === "Calls" ? metrics()[0] : metric());

function linesOf(branches: Branch[], flipped: string[], depth = 0): Line[] {
  return heaviestFirst(branches, treeMetric().inclusive).flatMap((branch) => {
    const key = JSON.stringify(branch.row.path);
    const isOpen = depth + 1 < (getNumber("depth") || USUAL_DEPTH) !== flipped.includes(key);
    const below = isOpen ? linesOf(branch.children, flipped, depth + 1) : [];
    return [{ ...branch, key, depth, isOpen }, ...below];
  });
}

function Name({ line, flip }: { line: Line; flip: () => void }): VNode {
  const { name, depth, isOpen, children, row } = line;
  return (
    <div class="branch" style={{ paddingLeft: 16 * depth }}>
      <button
        class="fold"
        aria-expanded={isOpen}
        aria-label={`Calls of ${name}`}
        style={{ visibility: children.length ? "visible" : "hidden" }}
        onClick={flip}
      />
      <Dot colour={swatchOf(line).colour} />
      <span class="name">{name}</span>
      {children.length > 0 && depth > 0 && (
        <button class="link" aria-label={`Only ${name}`} onClick={() => restrictTo(row.path)}>
          only this
        </button>
      )}
    </div>
  );
}

export function WithoutTimers(): VNode | null {
  const own = ranking.value.filter(({ group }) => mainGroup(group) !== "MPI");
  if (own.length !== 1 || own[0].name !== ".application") return null;
  return (
    <Empty text="Only MPI was timed. `profrun --functions` times the program's functions, and `profrun --sample` fills Samples." />
  );
}

export function CallTree(): VNode {
  const { asked, roots } = useTree();
  const flipped = getList("folds");
  const { inclusive, exclusive, format } = treeMetric();
  const total = sum(roots, ({ row }) => valueOf(row, inclusive)) || 1;
  const ranks = shownRanks().length;
  const columns: Column<Line>[] = [
    {
      title: "Routine",
      value: (line) => line.row.path.join(" => "),
      render: (line) => (
        <Name line={line} flip={() => set({ folds: toggled(flipped, line.key).join(SEPARATOR) })} />
      ),
    },
    {
      title: "Inclusive",
      value: ({ row }) => valueOf(row, inclusive),
      format,
      bar: (line) => swatchOf(line).colour,
    },
    { title: "Share", value: ({ row }) => valueOf(row, inclusive) / total, format: percent },
    { title: "Exclusive", value: ({ row }) => valueOf(row, exclusive), format },
    { title: "Calls", value: ({ row }) => row.calls, format: count },
    {
      title: "Min time",
      value: ({ row }) => (row.rows < ranks ? 0 : row.min_incl_s),
      format: seconds,
    },
    { title: "Max time", value: ({ row }) => row.max_incl_s, format: seconds },
  ];
  const openTo = (depth: number) => set({ depth, folds: null });
  const isCut = asked.data?.rows.length === MOST_PATHS;
  return (
    <Card
      title="Call tree"
      hint={`${overRanks()}; min and max are one rank's inclusive time${isCut ? `; the ${count(MOST_PATHS)} longest paths` : ""}`}
      wide
      tools={
        <>
          <MetricSelect without="Calls" />
          <button onClick={() => openTo(100)}>Unfold all</button>
          <button onClick={() => openTo(2)}>Fold all</button>
        </>
      }
    >
      {get("root") && <Crumbs />}
      <Loaded asked={asked}>
        {() => <Table rows={linesOf(roots, flipped)} columns={columns} first={300} fixed />}
      </Loaded>
      <WithoutTimers />
    </Card>
  );
}
