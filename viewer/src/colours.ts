// Colours, from the palettes of Okabe and Ito and of Tol, which the colour-blind can tell apart.
// MPI is warm and the program's own work cool, and a routine has one colour in every view.
import { computed, signal } from "@preact/signals";
import { getChoice } from "./state";

export const BLUE = "#0072b2";
export const SKY = "#56b4e9";
export const GREEN = "#009e73";
export const VERMILION = "#d55e00";
export const ORANGE = "#e69f00";
export const PINK = "#cc79a7";
export const YELLOW = "#eedd44";
export const VIOLET = "#7c6fd6";
export const GREY = "#9aa5b1";
const WINE = "#963162";
const MINT = "#9edcc8";
const TAN = "#c2a189";

export const SERIES = [BLUE, ORANGE, GREEN, PINK, SKY, VERMILION, VIOLET, YELLOW];

export interface Routine {
  name: string;
  group: string;
}

export interface Swatch {
  label: string;
  colour: string;
}

/** The whole run's routines, longest first. The first few get a colour of their own. */
export const ranking = signal<Routine[]>([]);

/** A routine may be in several, as in "OPENMP|WAIT". */
export function mainGroup(groups: string): string {
  const all = groups.split("|").map((group) => group.trim());
  return all.includes("WAIT") ? "WAIT" : all[0];
}

const groupColours = computed(() => {
  const colours = new Map([
    ["MPI", VERMILION],
    ["USER", BLUE],
    ["DEFAULT", SKY],
    ["IO", YELLOW],
    ["OPENMP", GREEN],
    ["WAIT", PINK],
  ]);
  const present = new Set(ranking.value.map((routine) => mainGroup(routine.group)));
  const taken = [VERMILION, ...[...present].map((group) => colours.get(group))];
  const free = [BLUE, GREEN, VIOLET, SKY, MINT, ORANGE].filter((each) => !taken.includes(each));
  for (const group of present) if (!colours.has(group)) colours.set(group, free.shift() ?? GREY);
  return colours;
});

/** These are often long, and seldom of interest. */
const START_OR_END = /^MPI_(Init|Init_thread|Finalize)$/;

const routineColours = computed(() => {
  const warm = [VERMILION, ORANGE, PINK, WINE, YELLOW];
  const cool = [BLUE, SKY, GREEN, VIOLET, MINT];
  const colours = new Map<string, string>();
  for (const { name, group } of ranking.value) {
    const colour =
      colours.has(name) || START_OR_END.test(name)
        ? null
        : (mainGroup(group) === "MPI" ? warm : cool).shift();
    if (colour) colours.set(name, colour);
  }
  return colours;
});

export function groupSwatch(groups: string): Swatch {
  const group = mainGroup(groups);
  return { label: group, colour: groupColours.value.get(group) ?? GREY };
}

export function routineSwatch({ name, group }: Routine): Swatch {
  const colour = routineColours.value.get(name);
  if (colour) return { label: name, colour };
  return mainGroup(group) === "MPI"
    ? { label: "other MPI", colour: TAN }
    : { label: "other routines", colour: GREY };
}

const FUNCTION_TINTS = ["#8cc7ec", "#74b9e4", "#a5d3f0", "#62aedf"];

/** Samples find too many functions for a colour each, so tints only tell neighbours apart. */
export function sampledColour(name: string, isTimer: boolean): Swatch {
  if (name.startsWith("MPI_")) return { label: "MPI", colour: VERMILION };
  if (isTimer) return { label: "timers", colour: BLUE };
  if (name.startsWith("[")) return { label: "kernel, profmpi and unnamed code", colour: GREY };
  const hash = [...name].reduce((sum, letter) => sum + letter.charCodeAt(0), 0);
  return { label: "functions", colour: FUNCTION_TINTS[hash % FUNCTION_TINTS.length] };
}

export const COLOURINGS = ["routine", "group"] as const;

/** As the user has chosen. */
export function swatchOf(routine: Routine): Swatch {
  return getChoice("colour", COLOURINGS) === "group"
    ? groupSwatch(routine.group)
    : routineSwatch(routine);
}

/** For text on one of the colours above. */
export function inkOn(colour: string): string {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return 0.299 * red + 0.587 * green + 0.114 * blue > 135 ? "#10151c" : "#ffffff";
}
