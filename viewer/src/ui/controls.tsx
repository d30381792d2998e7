// Controls that each edit one value of the state.
import type { VNode } from "preact";
import { COLOURINGS, type Swatch } from "../colours";
import { baseName, phrase } from "../format";
import { metric, metrics } from "../metrics";
import { addressWith, get, getChoice, set, type Changes } from "../state";

interface ChoiceProps {
  name: string;
  label: string;
  choices: readonly string[];
  value?: string;
  /** Further changes that a choice brings. */
  also?: Changes;
}

export function Choice({ name, label, choices, value, also }: ChoiceProps): VNode {
  const chosen = value ?? getChoice(name, choices);
  return (
    <div class="control" role="group" aria-label={label}>
      <span>{label}</span>
      <div class="segments">
        {choices.map((choice) => (
          <button aria-pressed={choice === chosen} onClick={() => set({ ...also, [name]: choice })}>
            {phrase(choice)}
          </button>
        ))}
      </div>
    </div>
  );
}

interface SelectProps {
  label: string;
  value: string;
  /** Each is a value and its text. */
  options: [string, string][];
  onChange: (value: string) => void;
}

export function Select({ label, value, options, onChange }: SelectProps): VNode {
  return (
    <label class="control">
      <span>{label}</span>
      <select aria-label={label} value={value} onChange={(e) => onChange(e.currentTarget.value)}>
        {options.map(([each, text]) => (
          <option value={each}>{text}</option>
        ))}
      </select>
    </label>
  );
}

interface FieldProps {
  name: string;
  label: string;
  placeholder?: string;
  size?: number;
  /** What a valid text matches. */
  pattern?: string;
}

export const NUMBER = "[0-9]*\\.?[0-9]+([eE][+\\-]?[0-9]+)?";

export function Field({ name, label, placeholder, size = 8, pattern }: FieldProps): VNode {
  const commit = (input: HTMLInputElement) => {
    if (input.reportValidity()) set({ [name]: input.value.trim() });
  };
  // The key keeps what is being typed when the page is drawn again for another reason.
  return (
    <label class="control">
      <span>{label}</span>
      <input
        key={get(name)}
        {...{ name, placeholder, size, pattern }}
        defaultValue={get(name)}
        spellcheck={false}
        autocomplete="off"
        onChange={(event) => commit(event.currentTarget)}
      />
    </label>
  );
}

export function MetricSelect({ without }: { without?: string }): VNode {
  const names = metrics().flatMap(({ name }) => (name === without ? [] : [name]));
  return (
    <Select
      label="Metric"
      value={names.includes(metric().name) ? metric().name : names[0]}
      options={names.map((name) => [name, name])}
      onChange={(name) => set({ metric: name })}
    />
  );
}

export const ColourChoice = (): VNode => (
  <Choice name="colour" label="Colour" choices={COLOURINGS} />
);

export const RoutineFilter = (): VNode => (
  <Field name="match" label="Routines" placeholder="all" size={12} />
);

/** As the server's timeline does: part of a name, or a whole group. */
export function matchesFilter({ name, group }: { name: string; group: string }): boolean {
  const wanted = get("match").toLowerCase();
  return name.toLowerCase().includes(wanted) || group.toLowerCase() === wanted;
}

export const Dot = ({ colour }: { colour: string }): VNode => (
  <i class="dot" style={{ background: colour }} />
);

export function Legend({ swatches }: { swatches: Swatch[] }): VNode {
  const distinct = new Map(swatches.map(({ label, colour }) => [label, colour]));
  return (
    <ul class="legend">
      {[...distinct].map(([label, colour]) => (
        <li title={label}>
          <Dot colour={colour} />
          {label}
        </li>
      ))}
    </ul>
  );
}

export interface Place {
  function?: string | null;
  file: string | null;
  line: number | null;
}

export function SourceLink({ place }: { place: Place }): VNode {
  const { file, line } = place;
  if (!file || !line) return <span title={place.function ?? ""}>{place.function}</span>;
  return (
    <a href={addressWith({ view: "source", file, line })} title={place.function ?? file}>
      {baseName(file)}:{line}
    </a>
  );
}
