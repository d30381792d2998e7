// The path to the subtree that is shown, each step of which leads back up.
import type { VNode } from "preact";
import { getList, SEPARATOR, set } from "../state";

export const restrictTo = (path: string[]): void => set({ root: path.join(SEPARATOR) });

export function Crumbs(): VNode {
  const path = getList("root");
  return (
    <p class="crumbs">
      <button class="link" disabled={path.length === 0} onClick={() => restrictTo([])}>
        Whole tree
      </button>
      {path.map((name, at) => (
        <>
          {" › "}
          <button
            class="link"
            disabled={at === path.length - 1}
            onClick={() => restrictTo(path.slice(0, at + 1))}
          >
            {name}
          </button>
        </>
      ))}
    </p>
  );
}
