// The keys and gestures, and the licences of the bundled libraries.
import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Pairs, type Pair } from "../ui/Pairs";

export const helpIsOpen = signal(false);

const CONTROLS: Pair[] = [
  ["Drag", "Zoom into a time axis. In the thumbnail, choose any part of the run."],
  ["Ctrl + wheel", "Zoom at the pointer; with Shift, pan"],
  ["Click", "Details of a call, message, collective, wait or transfer"],
  ["+  −", "Zoom in and out"],
  ["←  →", "Pan"],
  ["0", "Whole run"],
  ["Letters", "Switch the view, as the menu shows"],
  ["/", "Filter the routines"],
  ["d", "Light or dark"],
  ["Esc", "Cancel what is loading"],
  ["Back", "Undo any change: the address holds the whole state"],
];

export function Help(): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    if (helpIsOpen.value) dialog.current?.showModal();
  }, [helpIsOpen.value]);
  return (
    <dialog ref={dialog} onClose={() => (helpIsOpen.value = false)} aria-label="Help">
      <h2>Keys and gestures</h2>
      <Pairs pairs={CONTROLS} />
      <details>
        <summary>Licences of the bundled libraries</summary>
        <pre>{document.getElementById("licences")?.textContent}</pre>
      </details>
      <button onClick={() => dialog.current?.close()}>Close</button>
    </dialog>
  );
}
