// Fetches what the timeline shows: a quick picture, then an exact one, then what lies over it.
import { extent } from "d3-array";
import { useMemo, useState } from "preact/hooks";
import { isExport, withParameters } from "../api";
import { count } from "../format";
import { requests } from "../requests";
import { period, type Period } from "../run";
import { get, getList, type Changes } from "../state";
import { current, useAnswer, type Asked } from "../useAnswer";
import { figuresOf, LAYERS, type CriticalPath, type Figure, type Layer, type Links } from "./links";
import type { Picture } from "./picture";

/** Up to these numbers of events, the server is asked without the user's say. */
const MOST_TO_REFINE = 6e7;
const MOST_TO_LINK = 1e7;
const MOST_LINKS = 500;
const DRAWING_ORDER: Layer[] = ["waits", "transfers", "collectives", "forks", "path", "messages"];

export function layers(): Layer[] {
  const usual = LAYERS.filter((layer) => layer !== "waits" && layer !== "path");
  return get("show") ? LAYERS.filter((layer) => getList("show", ",").includes(layer)) : usual;
}

/** A scene of null is one that is not known yet. */
export function usePicture(scene: Changes | null, levels: number): Asked<Picture> {
  const request = scene && withParameters("timeline", { ...scene, levels, match: get("match") });
  const quick = useAnswer<Picture>(isExport ? requests.storedTimeline : request);
  const found = current(quick)?.scene[0];
  const refines = !isExport && request && found && !found.is_exact && found.events < MOST_TO_REFINE;
  const exact = useAnswer<Picture>(refines ? withParameters(request, { budget: 1e9 }) : null);
  return refines && current(exact) ? exact : quick;
}

export interface Overlay {
  figures: Figure[];
  remarks: string[];
  /** Present where there are too many events to read unasked. */
  insist?: () => void;
}

/** Among more than these, a figure that is all but upright only hides the rows. */
const CROWDS: Partial<Record<Layer, number>> = { messages: 300, collectives: 30, waits: 300 };
const NARROWEST_IN_A_CROWD = 1 / 150;
/** Messages are upright even in a close view, so it takes this many crowds of them. */
const VAST = 5;

function lengthOf({ lines }: Figure): Period {
  const [from = 0, to = 0] = extent(lines.flat(), (corner) => corner.time);
  return { from, to };
}

/** A layer's figures come longest first. `total` counts those that the server left out, too. */
function thin(layer: Layer, figures: Figure[], total?: number): { kept: Figure[]; remark: string } {
  const { from, to } = period();
  const own = figures.filter(
    (figure) =>
      figure.layer === layer && lengthOf(figure).to >= from && lengthOf(figure).from <= to,
  );
  const known = isExport ? own.length : (total ?? own.length);
  if (known <= (CROWDS[layer] ?? Infinity) && own.length >= known) return { kept: own, remark: "" };
  const least =
    known > VAST * (CROWDS[layer] ?? Infinity) || layer !== "messages"
      ? (to - from) * NARROWEST_IN_A_CROWD
      : 0;
  const kept = own
    .filter((figure) => lengthOf(figure).to - lengthOf(figure).from >= least)
    .slice(0, MOST_LINKS);
  const shown = kept.length ? ` (but for the longest ${count(kept.length)})` : "";
  return { kept, remark: kept.length < known ? `${count(known)} ${layer}${shown}` : "" };
}

export function useOverlay(scene: Changes | null, picture: Asked<Picture>): Overlay {
  const [insisted, setInsisted] = useState("");
  const key = JSON.stringify(scene);
  const events = current(picture)?.scene[0].all_events;
  const isTooLarge = !isExport && events !== undefined && events > MOST_TO_LINK && insisted !== key;
  const requestFor = (route: string, stored: string, more: Changes = {}) => {
    if (isExport) return stored;
    return scene && events !== undefined && !isTooLarge
      ? withParameters(route, { ...scene, ...more })
      : null;
  };
  const filters = { most: MOST_LINKS, tag: get("tag"), bytes: get("bytes"), comm: get("comm") };
  const [hasPath, hasLinks] = [layers().includes("path"), layers().some((each) => each !== "path")];
  const links = useAnswer<Links>(
    hasLinks ? requestFor("links", requests.storedLinks, filters) : null,
  );
  const path = useAnswer<CriticalPath>(hasPath ? requestFor("path", requests.storedPath) : null);
  const all = useMemo(() => figuresOf(links.data, path.data), [links.data, path.data]);
  if (isTooLarge && (hasLinks || hasPath))
    return { figures: [], remarks: [], insist: () => setInsisted(key) };

  const totals: Partial<Record<Layer, number>> = links.data?.totals[0] ?? {};
  const thinned = DRAWING_ORDER.filter((layer) => layers().includes(layer)).map((layer) =>
    thin(layer, all, totals[layer]),
  );
  const cut = thinned.map(({ remark }) => remark).filter(Boolean);
  const stored = links.data?.messages.length ?? 0;
  const remarks = [
    cut.length ? `too many to draw: ${cut.join(", ")}. Zoom in to see them` : "",
    isExport && stored < (totals.messages ?? 0)
      ? `this file holds the ${count(stored)} longest messages`
      : "",
    ...(links.data?.notes.map((note) => note.text) ?? []),
    links.error ?? "",
    path.error ?? "",
  ];
  return { figures: thinned.flatMap(({ kept }) => kept), remarks: remarks.filter(Boolean) };
}
