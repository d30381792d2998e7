// What was clicked, with the calls that were open there and their source lines.
import type { VNode } from "preact";
import { isExport, withParameters } from "../api";
import { swatchOf, type Routine } from "../colours";
import { moment, seconds } from "../format";
import { zoomTo } from "../run";
import { Card, Empty, Loaded } from "../ui/Card";
import { Dot, SourceLink, type Place } from "../ui/controls";
import { Pairs } from "../ui/Pairs";
import { useAnswer } from "../useAnswer";
import type { Item, Probe } from "./links";

interface Call extends Routine, Place {
  from_s: number | null;
  to_s: number | null;
}

function CallLine({ call }: { call: Call }): VNode {
  const { from_s: from, to_s: to } = call;
  const isWhole = from !== null && to !== null;
  return (
    <li>
      <div>
        <Dot colour={swatchOf(call).colour} />
        <span class="name" title={call.name}>
          {call.name}
        </span>
        {isWhole && (
          <button
            class="link"
            title={`Zoom to this call, from ${moment(from)}`}
            onClick={() => zoomTo({ from: from - (to - from) / 10, to: to + (to - from) / 10 })}
          >
            {seconds(to - from)}
          </button>
        )}
      </div>
      {call.function && (
        <div class="hint">
          from <SourceLink place={call} />
        </div>
      )}
    </li>
  );
}

function Stack({ probe }: { probe: Probe }): VNode {
  const from = probe.time.toFixed(9);
  const request = withParameters("stack", { rows: probe.row, from, to: from });
  const asked = useAnswer<{ calls: Call[] }>(request);
  return (
    <>
      <h3>{probe.title}</h3>
      <Loaded asked={asked}>
        {({ calls }) => (
          <ol class="stack">
            {calls.map((call) => (
              <CallLine call={call} />
            ))}
          </ol>
        )}
      </Loaded>
    </>
  );
}

export function Details({ item }: { item?: Item }): VNode {
  return (
    <Card title="Details">
      {item ? (
        <>
          <strong>{item.title}</strong>
          <Pairs pairs={item.pairs} />
          {!isExport && item.probes.map((probe) => <Stack probe={probe} />)}
        </>
      ) : (
        <Empty text="Click a call, a message or a collective. Drag to zoom." />
      )}
    </Card>
  );
}
