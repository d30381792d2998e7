// The path to the subtree that is shown, each step of which leads back up.
import type { VNode } from "preact";
import { getList, SEPARATOR, set } from "../state";

export const restrictTo = (path: string[], name = "root"): void =>
  set({ [name]: path.join(SEPARATOR) });

export function Crumbs({ name = "root" }: { name?: string }): VNode {
  const path = getList(name);
  return (
    <p class="crumbs">
      <button class="link" disabled={path.length === 0} onClick={() => restrictTo([], name)}>
        Whole tree
      </button>
      {path.map((step, at) => (
        <>
          {" › "}
          <button
            class="link"
            disabled={at === path.length - 1}
            onClick={() => restrictTo(path.slice(0, at + 1), name)}
          >
            {step}
          </button>
        </>
      ))}
    </p>
  );
}
