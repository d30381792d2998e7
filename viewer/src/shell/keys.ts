// The keyboard.
import { cancelAll } from "../api";
import { hasTrace, panBy, run, wholePeriod, zoomBy, zoomTo } from "../run";
import { set } from "../state";
import { switchTheme } from "../theme";
import { helpIsOpen } from "./Help";
import { views } from "./views";

const timeKeys: Partial<Record<string, () => void>> = {
  "+": () => zoomBy(0.5),
  "=": () => zoomBy(0.5),
  "-": () => zoomBy(2),
  ArrowLeft: () => panBy(-0.25),
  ArrowRight: () => panBy(0.25),
  "0": () => zoomTo(wholePeriod()),
};

const otherKeys: Partial<Record<string, () => void>> = {
  d: switchTheme,
  Escape: cancelAll,
  "?": () => (helpIsOpen.value = true),
  "/": () => document.querySelector<HTMLElement>("input[name=match]")?.focus(),
  ...Object.fromEntries(views.map(({ key, name }) => [key, () => set({ view: name })])),
};

export function listenToKeys(): void {
  addEventListener("keydown", (event) => {
    const target = event.target as HTMLElement;
    if (event.ctrlKey || event.metaKey || event.altKey || helpIsOpen.value) return;
    if (target.matches("input:not([type=checkbox]), select")) {
      if (event.key === "Escape") target.blur();
      return;
    }
    const canZoom = run.value.facts.length > 0 && hasTrace();
    const action = otherKeys[event.key] ?? (canZoom ? timeKeys[event.key] : undefined);
    if (action) event.preventDefault();
    action?.();
  });
}
