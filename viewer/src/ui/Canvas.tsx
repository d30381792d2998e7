// A canvas as wide as its parent, with a tooltip, clicks, and drags that mark a range.
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { inks } from "../theme";
import type { Description } from "./Pairs";
import { tooltip } from "./Tooltip";
import { useWidth } from "./useWidth";

export type Pen = CanvasRenderingContext2D;

export interface Point {
  x: number;
  y: number;
  width: number;
}

export interface Gestures {
  describe?: (point: Point) => Description | undefined;
  onPick?: (point: Point) => void;
  /** These get shares of the width right of `left`. */
  onRange?: (start: number, end: number) => void;
  onWheel?: (event: WheelEvent, share: number) => void;
}

interface Props extends Gestures {
  label: string;
  height: number;
  left?: number;
  draw: (pen: Pen, width: number) => void;
}

const SHORTEST_DRAG = 4;
const FONT = "11px system-ui, sans-serif";

export function Canvas(props: Props): VNode {
  const { label, height, left = 0, draw, describe, onPick, onRange, onWheel } = props;
  const [frame, width] = useWidth();
  const canvas = useRef<HTMLCanvasElement>(null);
  const band = useRef<HTMLDivElement>(null);
  const pressedAt = useRef<number | null>(null);
  const [ratio] = useState(devicePixelRatio);

  useLayoutEffect(() => {
    const pen = canvas.current?.getContext("2d");
    if (!pen || width === 0) return;
    pen.canvas.width = Math.round(width * ratio);
    pen.canvas.height = Math.round(height * ratio);
    pen.scale(ratio, ratio);
    pen.font = FONT;
    pen.textBaseline = "middle";
    draw(pen, width);
  }, [draw, width, height, inks.value]);
  useLayoutEffect(() => () => void (tooltip.value = null), []);

  const pointOf = (event: MouseEvent): Point => {
    const box = (event.currentTarget as Element).getBoundingClientRect();
    return { x: event.clientX - box.left, y: event.clientY - box.top, width };
  };
  const shareAt = (x: number) => Math.min(1, Math.max(0, (x - left) / (width - left)));
  const mark = (from: number, to: number) => {
    if (band.current) band.current.style.cssText = `left:${from}px;width:${to - from}px`;
  };
  const press = (event: PointerEvent) => {
    if (event.button !== 0) return;
    pressedAt.current = pointOf(event).x;
    canvas.current?.setPointerCapture(event.pointerId);
  };
  const move = (event: PointerEvent) => {
    const point = pointOf(event);
    const start = onRange ? pressedAt.current : null;
    const description = start === null ? describe?.(point) : undefined;
    tooltip.value = description ? { ...description, x: event.clientX, y: event.clientY } : null;
    if (start !== null)
      mark(Math.max(left, Math.min(start, point.x)), Math.min(width, Math.max(start, point.x)));
  };
  const release = (event: PointerEvent) => {
    const [start, point] = [pressedAt.current, pointOf(event)];
    pressedAt.current = null;
    mark(0, 0);
    if (start === null) return;
    const shares = [shareAt(Math.min(start, point.x)), shareAt(Math.max(start, point.x))];
    if (Math.abs(point.x - start) < SHORTEST_DRAG) onPick?.(point);
    else if (shares[0] < shares[1]) onRange?.(shares[0], shares[1]);
  };
  return (
    <div ref={frame} class="canvas" style={{ height }}>
      <canvas
        ref={canvas}
        role="img"
        aria-label={label}
        class={onRange ? "zooms" : onPick ? "picks" : ""}
        onPointerDown={press}
        onPointerMove={move}
        onPointerUp={release}
        onPointerLeave={() => (tooltip.value = null)}
        onWheel={(event) => onWheel?.(event, shareAt(pointOf(event).x))}
      />
      <div ref={band} class="band" />
    </div>
  );
}

/** Writes as much of a text as fits between two positions. */
export function writeWithin(pen: Pen, text: string, from: number, to: number, y: number): void {
  const room = to - from - 6;
  if (room < 18) return;
  const fits = Math.floor((text.length * room) / pen.measureText(text).width);
  pen.textAlign = "left";
  pen.fillText(fits >= text.length ? text : `${text.slice(0, fits - 2)}…`, from + 3, y, room);
}
