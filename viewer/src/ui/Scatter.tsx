// A scatter plot.
import { extent, least } from "d3-array";
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { Format } from "../format";
import type { Range, Scale } from "./axes";
import type { Pen } from "./Canvas";
import type { Description } from "./Pairs";
import { Plot } from "./Plot";

export interface Spot extends Description {
  x: number;
  y: number;
  radius: number;
  colour: string;
}

interface Props {
  label: string;
  spots: Spot[];
  height: number;
  xFormat: Format;
  yFormat: Format;
  /** Of both axes. Otherwise both run from 0 to 1. */
  isLogarithmic?: boolean;
}

const REACH = 8;
const MARGIN_IN_DECADES = 0.15;

export function Scatter({ label, spots, height, xFormat, yFormat, isLogarithmic }: Props): VNode {
  const bent = (value: number) => (isLogarithmic ? Math.log10(value) : value);
  const unbent = (format: Format) => (value: number) => format(isLogarithmic ? 10 ** value : value);
  const rangeOf = (axis: "x" | "y"): Range => {
    const [from = 0, to = 1] = extent(
      spots.map((spot) => bent(spot[axis])).filter(Number.isFinite),
    );
    return isLogarithmic
      ? { from: from - MARGIN_IN_DECADES, to: to + MARGIN_IN_DECADES, isLogarithmic }
      : { from: 0, to: 1 };
  };
  const ranges = { x: rangeOf("x"), y: rangeOf("y") };
  // A logarithmic axis has no zero, which is drawn at its start.
  const along = (axis: "x" | "y", spot: Spot) => Math.max(bent(spot[axis]), ranges[axis].from);
  const scales = useRef<Scale[]>([]);
  const draw = (pen: Pen, x: Scale, y: Scale) => {
    scales.current = [x, y];
    pen.globalAlpha = 0.75;
    for (const spot of spots) {
      pen.fillStyle = spot.colour;
      pen.beginPath();
      pen.arc(x(along("x", spot)), y(along("y", spot)), spot.radius, 0, 2 * Math.PI);
      pen.fill();
    }
  };
  const describe = (xValue: number, yValue: number) => {
    const [x, y] = scales.current;
    const gapTo = (spot: Spot) =>
      Math.hypot(x(along("x", spot)) - x(xValue), y(along("y", spot)) - y(yValue));
    const nearest = least(spots, gapTo);
    return nearest && gapTo(nearest) <= REACH ? nearest : undefined;
  };
  return (
    <Plot
      {...{ label, height, draw, describe }}
      xRange={ranges.x}
      yRange={ranges.y}
      xFormat={unbent(xFormat)}
      yFormat={unbent(yFormat)}
    />
  );
}
