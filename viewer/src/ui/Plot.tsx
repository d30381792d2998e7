// A chart with two axes, and the commonest kind of it: steps over time.
import { max, min, sum } from "d3-array";
import type { VNode } from "preact";
import type { Swatch } from "../colours";
import { moment, type Format } from "../format";
import type { Period } from "../run";
import { inks } from "../theme";
import { AXIS_HEIGHT, drawAxis, roundValues, scale, zooming, type Range, type Scale } from "./axes";
import { Canvas, type Pen } from "./Canvas";
import type { Description } from "./Pairs";

export const PLOT_LEFT = 72;
const TOP = 8;

interface Props {
  label: string;
  height: number;
  left?: number;
  xRange: Range;
  yRange: Range;
  /** Without it, x is the run's time and can be zoomed. With null, there is no axis. */
  xFormat?: Format | null;
  yFormat: Format;
  draw: (pen: Pen, x: Scale, y: Scale) => void;
  describe?: (xValue: number, yValue: number) => Description | undefined;
  onPick?: (xValue: number) => void;
}

export function Plot(props: Props): VNode {
  const { label, height, left = PLOT_LEFT, xRange, yRange, xFormat, yFormat } = props;
  const bottom = height - AXIS_HEIGHT;
  const y = scale(yRange, bottom, TOP);
  const xFor = (width: number) => scale(xRange, left, width);
  const draw = (pen: Pen, width: number) => {
    pen.textAlign = "right";
    for (const value of roundValues(yRange, Math.max(2, height / 55), yFormat)) {
      pen.fillStyle = inks.value.line;
      pen.fillRect(left, Math.round(y(value)), width, 1);
      pen.fillStyle = inks.value.faint;
      pen.fillText(yFormat(value), left - 8, y(value));
    }
    if (xFormat !== null) drawAxis(pen, xRange, xFor(width), bottom + 1, xFormat);
    pen.beginPath();
    pen.rect(left, 0, width, height);
    pen.clip();
    props.draw(pen, xFor(width), y);
  };
  return (
    <Canvas
      {...{ label, height, left, draw }}
      {...(xFormat === undefined ? zooming(xRange) : {})}
      describe={(at) =>
        at.x < left ? undefined : props.describe?.(xFor(at.width).invert(at.x), y.invert(at.y))
      }
      onPick={props.onPick && ((at) => at.x >= left && props.onPick?.(xFor(at.width).invert(at.x)))}
    />
  );
}

export interface Step extends Period {
  /** One for each layer, from the bottom up. */
  values: number[];
}

interface StepsProps extends Pick<Props, "label" | "height" | "left" | "xRange" | "onPick"> {
  steps: Step[];
  layers: Swatch[];
  format: Format;
  xFormat?: Format;
  /** A moment to mark. */
  cursor?: number;
}

export function Steps({ steps, layers, format, cursor, ...rest }: StepsProps): VNode {
  const totals = steps.map((step) => sum(step.values));
  const yRange = { from: Math.min(0, min(totals) ?? 0), to: Math.max(0, max(totals) ?? 0) * 1.05 };
  if (yRange.from === yRange.to) yRange.to = 1;
  const draw = (pen: Pen, x: Scale, y: Scale) => {
    for (const { from, to, values } of steps) {
      const [start, end] = [Math.floor(x(from)), Math.floor(x(to))];
      values.reduce((base, value, layer) => {
        pen.fillStyle = layers[layer].colour;
        pen.fillRect(start, y(base), Math.max(1, end - start), y(base + value) - y(base));
        return base + value;
      }, 0);
    }
    pen.fillStyle = inks.value.text;
    if (cursor !== undefined) pen.fillRect(x(cursor) - 1, 0, 2, y(yRange.from));
  };
  const describe = (at: number): Description | undefined => {
    const step = steps.find(({ from, to }) => from <= at && at < to);
    const title = rest.xFormat?.(at) ?? moment(at, (rest.xRange.to - rest.xRange.from) / 1000);
    const layered = step?.values.flatMap((value, i) => (value || layers.length < 3 ? [i] : []));
    return (
      step && {
        title,
        pairs: (layered ?? []).map((i) => [layers[i].label, format(step.values[i])]),
      }
    );
  };
  return <Plot {...rest} {...{ yRange, draw, describe }} yFormat={format} />;
}
