// The timers' call tree as a flame graph.
import type { VNode } from "preact";
import { swatchOf } from "../colours";
import { count } from "../format";
import { overRanks } from "../run";
import { useTree } from "../tree";
import { Card, Loaded } from "../ui/Card";
import { ColourChoice, MetricSelect, RoutineFilter } from "../ui/controls";
import { treeMetric, WithoutTimers } from "./CallTree";
import { Crumbs } from "./Crumbs";
import { Flames } from "./Flames";

export function FlameGraph(): VNode {
  const { asked, roots } = useTree();
  return (
    <Card
      title="Flame graph"
      hint={`width is the inclusive value ${overRanks()}; click to enlarge`}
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
      <Loaded asked={asked}>
        {() => (
          <Flames
            {...{ roots, swatchOf }}
            metric={treeMetric()}
            tally={(row) => ["Calls", count(row.calls)]}
          />
        )}
      </Loaded>
      <WithoutTimers />
    </Card>
  );
}
