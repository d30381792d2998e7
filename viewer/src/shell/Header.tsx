// The run's name, and the controls that hold for every view.
import type { VNode } from "preact";
import { cancelAll, isExport, pending } from "../api";
import { seconds } from "../format";
import { RANK_LIST } from "../ranks";
import { facts, hasTrace, isZoomed, period, wholePeriod, zoomTo } from "../run";
import { get } from "../state";
import { isDark, switchTheme } from "../theme";
import { Field, NUMBER } from "../ui/controls";
import { edition } from "../useAnswer";
import { helpIsOpen } from "./Help";

function Window(): VNode {
  const { from, to } = period();
  return (
    <>
      <Field name="from" label="Seconds" placeholder={`${wholePeriod().from}`} pattern={NUMBER} />
      <Field name="to" label="to" placeholder={wholePeriod().to.toPrecision(4)} pattern={NUMBER} />
      <span class="hint length">= {seconds(to - from)}</span>
      <button disabled={!isZoomed()} onClick={() => zoomTo(wholePeriod())}>
        Whole run
      </button>
    </>
  );
}

export function Header(): VNode {
  const { name, size, is_running } = facts();
  // The live view asks all the time, and the button would blink.
  const isLoading = pending.value.length > 0 && get("view") !== "live";
  return (
    <header class="top">
      <span class="brand">profmpi</span>
      <h1 title={name}>{name}</h1>
      {isLoading && (
        <button class="busy" onClick={cancelAll} title="Stop loading (Esc)">
          Cancel
        </button>
      )}
      {is_running > 0 && !isExport && (
        <button onClick={() => edition.value++}>Job is running: refresh</button>
      )}
      {hasTrace() && <Window />}
      {!isExport && (
        <Field
          name="ranks"
          label="Ranks"
          placeholder={size > 1 ? `0-${size - 1}` : "0"}
          pattern={RANK_LIST}
        />
      )}
      <button onClick={switchTheme}>{isDark.value ? "Light" : "Dark"}</button>
      <button onClick={() => (helpIsOpen.value = true)} aria-label="Help">
        ?
      </button>
    </header>
  );
}
