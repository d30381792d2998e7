// The routines of the window, beside the timeline.
import type { VNode } from "preact";
import { isExport } from "../api";
import { swatchOf, type Routine } from "../colours";
import { seconds } from "../format";
import type { Measures } from "../metrics";
import { rankPhrase } from "../ranks";
import { requests } from "../requests";
import { chosenRanks, isZoomed, useReport } from "../run";
import { get, set } from "../state";
import { Card, Loaded } from "../ui/Card";
import { Table } from "../ui/Table";

/** It waits for the picture, which is then not slowed down. */
export function WindowProfile({ mayAsk }: { mayAsk: boolean }): VNode {
  const asked = useReport<Routine & Measures>(mayAsk ? requests.routines : null);
  const covered = isZoomed() && !isExport ? "window" : "whole run";
  return (
    <Card
      title="Exclusive time"
      hint={
        chosenRanks()
          ? `${covered}, ${rankPhrase(chosenRanks()).toLowerCase()}`
          : `in the ${covered}`
      }
    >
      <Loaded asked={{ ...asked, isLoading: asked.isLoading || !mayAsk }} quiet>
        {({ rows }) => (
          <Table
            rows={rows}
            first={10}
            fixed
            isPicked={(row) => row.name === get("match")}
            onPick={
              isExport
                ? undefined
                : ({ name }) => set({ match: name === get("match") ? null : name })
            }
            columns={[
              { title: "Routine", value: (row) => row.name },
              {
                title: "Time",
                value: (row) => row.excl_s,
                format: seconds,
                bar: (row) => swatchOf(row).colour,
              },
            ]}
          />
        )}
      </Loaded>
    </Card>
  );
}
