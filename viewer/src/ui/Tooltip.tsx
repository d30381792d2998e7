// The one tooltip, which follows the pointer.
import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { Pairs, type Description } from "./Pairs";

export const tooltip = signal<(Description & { x: number; y: number }) | null>(null);

const GAP = 14;

export function Tooltip(): VNode | null {
  if (!tooltip.value) return null;
  const { x, y, title, pairs } = tooltip.value;
  const style = {
    ...(x < innerWidth * 0.6 ? { left: x + GAP } : { right: innerWidth - x + GAP }),
    ...(y < innerHeight * 0.6 ? { top: y + GAP } : { bottom: innerHeight - y + GAP }),
  };
  return (
    <div class="tooltip" role="tooltip" style={style}>
      <strong>{title}</strong>
      <Pairs pairs={pairs} />
    </div>
  );
}
