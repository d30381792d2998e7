import type { VNode } from "preact";
export function Structure(): VNode {
  return <div />;
}
