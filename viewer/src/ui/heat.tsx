// The colour scale of heat maps, and its legend.
import { interpolateViridis } from "d3-scale-chromatic";
import type { VNode } from "preact";
import type { Format } from "../format";

export const heatColour = interpolateViridis;

export function HeatLegend(props: { least: number; most: number; format: Format }): VNode {
  const stops = [0, 0.2, 0.4, 0.6, 0.8, 1].map(heatColour).join(",");
  return (
    <div class="heat-legend">
      {props.format(props.least)}
      <i style={{ background: `linear-gradient(to right,${stops})` }} />
      {props.format(props.most)}
    </div>
  );
}
