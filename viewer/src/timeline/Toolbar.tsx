// The timeline's controls.
import type { VNode } from "preact";
import { isExport } from "../api";
import { ranking } from "../colours";
import { get, set, toggled } from "../state";
import { Choice, ColourChoice, Field, RoutineFilter, Select } from "../ui/controls";
import { INTERESTS } from "./interesting";
import { LAYERS, type Layer } from "./links";
import { OUTLINE, STYLES } from "./overlay";
import { LEVELS, type Level } from "./rows";
import { AddTrack } from "./Tracks";
import { layers } from "./usePicture";

const TITLES: Record<Layer, string> = {
  messages: "Messages",
  collectives: "Collectives",
  transfers: "MPI-IO",
  forks: "Fork, join",
  waits: "Waits",
  path: "Critical path",
};

/** The switch is also the layer's legend. */
function LayerSwitch({ layer }: { layer: Layer }): VNode {
  const { width, dashes, colour } = STYLES[layer];
  const line = { x1: 1, x2: 17, y1: 5, y2: 5, stroke: "currentColor" };
  const pattern = { "stroke-width": width, "stroke-dasharray": dashes?.join(" ") };
  return (
    <button
      class="layer"
      aria-pressed={layers().includes(layer)}
      onClick={() => set({ show: toggled(layers(), layer).join(",") || "none" })}
    >
      <svg width="18" height="10" aria-hidden="true">
        {colour && !dashes && <line {...line} stroke={OUTLINE} stroke-width={width + 2} />}
        <line {...line} {...pattern} stroke={(!dashes && colour) || "currentColor"} />
      </svg>
      {TITLES[layer]}
    </button>
  );
}

function RowChoices({ level }: { level: Level }): VNode {
  const names = ranking.value.slice(0, 200).map(({ name }): [string, string] => [name, name]);
  return (
    <>
      <Choice
        name="rows"
        label="Rows"
        choices={LEVELS}
        value={level}
        also={{ flipped: null, page: null }}
      />
      <Select
        label="Only"
        value={get("only")}
        options={INTERESTS}
        onChange={(only) =>
          set({
            only,
            page: null,
            routine: get("routine") || (only === "routine" ? names[0]?.[0] : null),
          })
        }
      />
      {get("only") === "routine" && (
        <Select
          label="Routine"
          value={get("routine")}
          options={names}
          onChange={(routine) => set({ routine })}
        />
      )}
      <RoutineFilter />
    </>
  );
}

export function Toolbar({ level }: { level: Level }): VNode {
  return (
    <div class="toolbar wide">
      <div class="tools">
        <ColourChoice />
        {!isExport && <RowChoices level={level} />}
        <AddTrack />
      </div>
      <div class="tools">
        <div class="control">
          <span>Show</span>
          {LAYERS.map((layer) => (
            <LayerSwitch layer={layer} />
          ))}
        </div>
      </div>
    </div>
  );
}

export function MessageFilter(): VNode | null {
  if (isExport || !layers().includes("messages")) return null;
  return (
    <>
      <Field name="tag" label="Messages with tag" placeholder="any" size={2} pattern="[0-9]+" />
      <Field name="bytes" label="bytes ≥" placeholder="0" size={4} pattern="[0-9]+" />
      <Field name="comm" label="communicator" placeholder="any" size={6} />
    </>
  );
}
