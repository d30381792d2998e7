import type { VNode } from "preact";
export function Folding(): VNode {
  return <div />;
}
