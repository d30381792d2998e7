// Scales and axes for canvases.
import { range, tickStep, ticks } from "d3-array";
import { bytes, count as wholeNumber, moment, type Format } from "../format";
import { hasTrace, panBy, zoomBy, zoomTo, type Period } from "../run";
import { inks } from "../theme";
import type { Gestures, Pen } from "./Canvas";

export const AXIS_HEIGHT = 22;

export interface Scale {
  (value: number): number;
  invert: (position: number) => number;
}

export function scale({ from, to }: Period, start: number, end: number): Scale {
  const slope = (end - start) / (to - from || 1);
  const invert = (position: number) => from + (position - start) / slope;
  return Object.assign((value: number) => start + (value - from) * slope, { invert });
}

/** With `isLogarithmic`, the ends are powers of ten. */
export interface Range extends Period {
  isLogarithmic?: boolean;
}

function roundPowers({ from, to }: Period, count: number): number[] {
  const digits = [[1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1]].find(
    (each) => each.length * (to - from) <= 1.5 * count,
  );
  const decades = range(Math.floor(from), to, Math.ceil((to - from) / (1.5 * count)));
  const powers = decades.flatMap((decade) =>
    (digits ?? [1]).map((digit) => decade + Math.log10(digit)),
  );
  return powers.filter((power) => power >= from && power <= to);
}

/** Sizes get round numbers of KiB, MiB and so on. */
export function roundValues(
  { from, to, isLogarithmic }: Range,
  count: number,
  format?: Format,
): number[] {
  if (isLogarithmic) return roundPowers({ from, to }, count);
  const unit = format === bytes ? 1024 ** Math.max(0, Math.floor(Math.log2(to) / 10)) : 1;
  const values = ticks(from / unit, to / unit, count).map((value) => value * unit);
  return format === wholeNumber || format === bytes ? values.filter(Number.isInteger) : values;
}

/** Without a format, the values are moments. */
export function drawAxis(pen: Pen, shown: Range, x: Scale, top: number, format?: Format): void {
  const [left, right] = [x(shown.from), x(shown.to)];
  const count = Math.max(2, (right - left) / 120);
  const step = tickStep(shown.from, shown.to, count);
  pen.fillStyle = inks.value.faint;
  pen.textAlign = "center";
  for (const value of roundValues(shown, count, format)) {
    const text = format ? format(value) : moment(value, step);
    const half = pen.measureText(text).width / 2;
    pen.fillRect(Math.min(Math.round(x(value)), right - 1), top, 1, 4);
    pen.fillText(text, Math.min(Math.max(x(value), half), right - half), top + 13);
  }
}

/** A drag zooms, as does the wheel with Ctrl or a pinch; the wheel with Shift, or a swipe, pans. */
export function zooming({ from, to }: Period): Gestures {
  if (!hasTrace()) return {};
  return {
    onRange: (start, end) =>
      zoomTo({ from: from + start * (to - from), to: from + end * (to - from) }),
    onWheel: (event, share) => {
      const sideways = event.shiftKey ? event.deltaY || event.deltaX : event.deltaX;
      const pans = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
      if (event.ctrlKey || event.metaKey) zoomBy(2 ** (event.deltaY / 150), share);
      else if (pans) panBy(sideways / 1000);
      else return;
      event.preventDefault();
    },
  };
}
