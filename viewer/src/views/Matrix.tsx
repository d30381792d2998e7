// Who sent how much to whom.
import { extent } from "d3-array";
import type { VNode } from "preact";
import { isExport } from "../api";
import { bytes, count, type Format } from "../format";
import { binRanks, ranksText } from "../ranks";
import { RANK_BINS, requests } from "../requests";
import { shownRanks, useReport } from "../run";
import { getChoice, set } from "../state";
import { inks } from "../theme";
import { Canvas, type Pen, type Point } from "../ui/Canvas";
import { Card, Loaded } from "../ui/Card";
import { Choice } from "../ui/controls";
import { heatColour, HeatLegend } from "../ui/heat";
import { useWidth } from "../ui/useWidth";

export interface Traffic {
  bytes: number;
  messages: number;
}

type Flow = Traffic & { src: number | string; dst: number | string };

interface Party {
  key: number | string;
  label: string;
  ranks?: number[];
}

const SHADES = ["bytes", "messages", "mean_length"] as const;
export const NO_MESSAGES = "No point-to-point message was recorded here.";
const SIDES = ["rank", "host"] as const;
const TOP = 34;

export function shade(): { of: (traffic: Traffic) => number; format: Format; title: string } {
  const chosen = getChoice("shade", SHADES);
  if (chosen === "mean_length")
    return { of: (each) => each.bytes / (each.messages || 1), format: bytes, title: "mean length" };
  return { of: (each) => each[chosen], format: chosen === "bytes" ? bytes : count, title: chosen };
}

function Grid({
  flows,
  parties,
  width,
}: {
  flows: Flow[];
  parties: Party[];
  width: number;
}): VNode {
  const { of, format } = shade();
  const left = Math.min(120, 30 + 6.5 * Math.max(...parties.map(({ label }) => label.length)));
  const cell = Math.min(
    110,
    Math.min(width - left, Math.max(300, innerHeight - 300)) / parties.length,
  );
  const places = new Map(parties.map(({ key }, at) => [key, at]));
  const most = extent(flows, of)[1] || 1;

  const draw = (pen: Pen) => {
    const side = cell * parties.length;
    pen.fillStyle = inks.value.well;
    pen.fillRect(left, TOP, side, side);
    pen.textAlign = "center";
    for (const flow of flows) {
      const [x, y] = [
        left + (places.get(flow.dst) ?? NaN) * cell,
        TOP + (places.get(flow.src) ?? NaN) * cell,
      ];
      pen.fillStyle = heatColour(of(flow) / most);
      pen.fillRect(x, y, cell - Number(cell > 8), cell - Number(cell > 8));
      pen.fillStyle = of(flow) / most > 0.55 ? "#10151c" : "#ffffff";
      if (cell > 56) pen.fillText(format(of(flow)), x + cell / 2, y + cell / 2);
    }
    pen.fillStyle = inks.value.faint;
    pen.fillText("Receiver", left + side / 2, 7);
    parties.forEach(({ label }, at) => {
      pen.textAlign = "center";
      const middle = left + (at + 0.5) * cell;
      if (
        at % Math.ceil((left - 14) / cell) === 0 &&
        middle + pen.measureText(label).width / 2 <= width
      )
        pen.fillText(label, middle, TOP - 9, left);
      pen.textAlign = "right";
      if (at % Math.ceil(18 / cell) === 0)
        pen.fillText(label, left - 6, TOP + (at + 0.5) * cell, left - 22);
    });
    pen.rotate(-Math.PI / 2);
    pen.textAlign = "center";
    pen.fillText("Sender", -TOP - side / 2, 7);
  };
  const partiesAt = ({ x, y }: Point) =>
    [y - TOP, x - left].map((at) => parties[Math.floor(at / cell)]);
  const describe = (point: Point) => {
    const [from, to] = partiesAt(point);
    if (!from || !to) return undefined;
    const flow = flows.find(({ src, dst }) => src === from.key && dst === to.key);
    return {
      title: `From ${from.label} to ${to.label}`,
      pairs: [
        ["Messages", count(flow?.messages ?? 0)],
        ["Bytes", flow && `${count(flow.bytes)} (${bytes(flow.bytes)})`],
        ["Mean length", flow && bytes(flow.bytes / flow.messages)],
      ] as [string, string | undefined][],
    };
  };
  const onPick = (point: Point) => {
    const [from, to] = partiesAt(point);
    if (!isExport && from?.ranks && to?.ranks)
      set({ ranks: ranksText([...from.ranks, ...to.ranks]) });
  };
  return (
    <>
      <Canvas
        label="Communication matrix"
        height={TOP + cell * parties.length}
        {...{ draw, describe, onPick }}
      />
      <HeatLegend least={0} most={most} format={format} />
    </>
  );
}

function hostsOf(flows: Flow[]): Party[] {
  const names = [...new Set(flows.flatMap(({ src, dst }) => [src, dst]))];
  return names
    .map((key) => ({ key, label: String(key) }))
    .sort((a, b) => a.label.localeCompare(b.label, "en", { numeric: true }));
}

export function Matrix(): VNode {
  const byHost = getChoice("sides", SIDES) === "host";
  const asked = useReport<Flow>(byHost ? requests.hostMatrix : requests.rankMatrix);
  const [frame, width] = useWidth();
  const tools = (
    <>
      <Choice name="sides" label="By" choices={SIDES} />
      <Choice name="shade" label="Show" choices={SHADES} />
    </>
  );
  return (
    <Card title="Matrix" tools={tools}>
      <div ref={frame}>
        <Loaded asked={asked} empty={NO_MESSAGES}>
          {({ rows }) => (
            <Grid
              flows={rows}
              parties={byHost ? hostsOf(rows) : binRanks(shownRanks(), RANK_BINS)}
              width={width || 400}
            />
          )}
        </Loaded>
      </div>
    </Card>
  );
}
