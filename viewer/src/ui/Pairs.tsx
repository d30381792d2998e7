// Labelled values, as in a tooltip or an item's details, and the figures at the top of a view.
import type { ComponentChildren, VNode } from "preact";

export type Pair = [string, ComponentChildren];

export interface Description {
  title: string;
  pairs: Pair[];
}

export function Pairs({ pairs }: { pairs: Pair[] }): VNode {
  const known = pairs.filter(([, value]) => value !== null && value !== undefined && value !== "");
  return (
    <dl class="pairs">
      {known.map(([label, value]) => (
        <>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </>
      ))}
    </dl>
  );
}

export function Figures({ pairs }: { pairs: Pair[] }): VNode {
  return (
    <dl class="figures wide">
      {pairs.map(([label, value]) => (
        <div>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
