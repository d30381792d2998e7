// A chart with a stacked column for each of some categories, such as ranks or message lengths.
import { max, sum } from "d3-array";
import type { VNode } from "preact";
import type { Swatch } from "../colours";
import type { Format } from "../format";
import { inks } from "../theme";
import type { Scale } from "./axes";
import type { Pen } from "./Canvas";
import type { Pair } from "./Pairs";
import { Plot } from "./Plot";

export interface Stack {
  label: string;
  title: string;
  parts: (Swatch & { value: number })[];
  more?: Pair[];
  /** A level to mark, where the column is a mean. */
  peak?: number;
}

interface Props {
  label: string;
  /** What the columns stand for. */
  axis: string;
  stacks: Stack[];
  format: Format;
  height?: number;
  /** A level to draw a line at. */
  mean?: number;
  onPick?: (index: number) => void;
}

const WIDEST = 90;

export function Columns({ label, axis, stacks, format, height = 220, mean, onPick }: Props): VNode {
  const highest = max(stacks, (stack) => stack.peak ?? sum(stack.parts, (part) => part.value)) || 1;
  const draw = (pen: Pen, x: Scale, y: Scale) => {
    const room = x(1) - x(0);
    const width = Math.min(WIDEST, room > 5 ? room * 0.8 : room);
    const longest = max(stacks, (stack) => pen.measureText(stack.label).width) ?? 0;
    const every = Math.ceil((longest + 12) / room);
    const offset = Math.floor(every / 2);
    pen.textAlign = "center";
    stacks.forEach((stack, at) => {
      stack.parts.reduce((base, { colour, value }) => {
        pen.fillStyle = colour;
        pen.fillRect(x(at + 0.5) - width / 2, y(base), width, y(base + value) - y(base));
        return base + value;
      }, 0);
      pen.fillStyle = inks.value.text;
      if (stack.peak) pen.fillRect(x(at + 0.5) - width / 2, y(stack.peak) - 1, width, 2);
      const half = pen.measureText(stack.label).width / 2;
      const hasRoom = x(at + 0.5) - half >= x(0) && x(at + 0.5) + half <= x(stacks.length);
      pen.fillStyle = inks.value.faint;
      if (at % every === offset && hasRoom) pen.fillText(stack.label, x(at + 0.5), y(0) + 13);
    });
    pen.fillStyle = inks.value.text;
    for (let at = x(0); mean !== undefined && at < x(stacks.length); at += 8)
      pen.fillRect(at, y(mean), 4, 1);
  };
  const describe = (at: number) => {
    const stack = stacks[Math.floor(at)];
    const pairs = stack?.parts.map((part): Pair => [part.label, format(part.value)]).reverse();
    return stack && { title: stack.title, pairs: [...pairs, ...(stack.more ?? [])] };
  };
  return (
    <>
      <Plot
        {...{ label, height, draw, describe }}
        xRange={{ from: 0, to: stacks.length }}
        yRange={{ from: 0, to: highest * 1.05 }}
        xFormat={null}
        yFormat={format}
        onPick={onPick && ((at) => at < stacks.length && onPick(Math.floor(at)))}
      />
      <p class="axis hint">{axis}</p>
    </>
  );
}
