// The call tree of the chosen ranks, for the views that draw it.
import { useMemo } from "preact/hooks";
import { valueOf, type Measures } from "./metrics";
import { requests } from "./requests";
import { useReport } from "./run";
import { getList } from "./state";
import type { Rows } from "./api";
import type { Asked } from "./useAnswer";

export interface PathRow extends Measures {
  path: string[];
  group?: string;
  min_incl_s: number;
  max_incl_s: number;
  /** The number of ranks that have this path. */
  rows: number;
}

export interface Branch {
  name: string;
  group: string;
  row: PathRow;
  children: Branch[];
}

/** Its children are the tree's roots. */
function grow(rows: PathRow[]): Branch {
  const top = { name: "", group: "", children: [] } as unknown as Branch;
  const known = new Map([["[]", top]]);
  for (const row of [...rows].sort((a, b) => a.path.length - b.path.length)) {
    const branch = {
      name: row.path[row.path.length - 1],
      group: row.group ?? "",
      row,
      children: [],
    };
    known.set(JSON.stringify(row.path), branch);
    (known.get(JSON.stringify(row.path.slice(0, -1))) ?? top).children.push(branch);
  }
  return top;
}

export interface Tree {
  asked: Asked<Rows<PathRow>>;
  all: Branch[];
  /** Those of the subtree that the user has chosen, or else all. */
  roots: Branch[];
}

/** `root` is the value of the state that holds the path to the chosen subtree. */
export function useTree(request: string | null = requests.tree, root = "root"): Tree {
  const asked = useReport<PathRow>(request);
  const top = useMemo(() => grow(asked.data?.rows ?? []), [asked.data]);
  let chosen: Branch | undefined = top;
  for (const name of getList(root)) chosen = chosen?.children.find((each) => each.name === name);
  return { asked, all: top.children, roots: !chosen || chosen === top ? top.children : [chosen] };
}

export function heaviestFirst(branches: Branch[], column: string): Branch[] {
  return [...branches].sort((a, b) => valueOf(b.row, column) - valueOf(a.row, column));
}

/** For each group, the sum over its outermost calls, so that nested ones count once. */
export function inclusiveByGroup(branches: Branch[], column: string): Map<string, number> {
  const sums = new Map<string, number>();
  const visit = (branch: Branch, open: string[]) => {
    if (!open.includes(branch.group))
      sums.set(branch.group, (sums.get(branch.group) ?? 0) + valueOf(branch.row, column));
    branch.children.forEach((child) => visit(child, [...open, branch.group]));
  };
  branches.forEach((branch) => visit(branch, []));
  return sums;
}
