// Light or dark: as the system has it, unless the address says otherwise.
import { computed, effect, signal } from "@preact/signals";
import { get, set } from "./state";

const preference = matchMedia("(prefers-color-scheme: dark)");
const systemIsDark = signal(preference.matches);
preference.addEventListener("change", () => (systemIsDark.value = preference.matches));

export const isDark = computed(() => (get("theme") ? get("theme") === "dark" : systemIsDark.value));

export const switchTheme = (): void => set({ theme: isDark.value ? "light" : "dark" });

/** The style sheet's colours, for canvases. */
export const inks = signal({ text: "", faint: "", line: "", card: "", well: "", accent: "" });

effect(() => {
  document.documentElement.dataset.theme = isDark.value ? "dark" : "light";
  const style = getComputedStyle(document.documentElement);
  const names = Object.keys(inks.peek());
  const entries = names.map((name) => [name, style.getPropertyValue(`--${name}`).trim()]);
  inks.value = Object.fromEntries(entries);
});
