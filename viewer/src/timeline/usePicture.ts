// Fetches what the timeline shows: a quick picture, then an exact one, then what lies over it.
import { useMemo, useState } from "preact/hooks";
import { isExport, withParameters } from "../api";
import { count } from "../format";
import { requests } from "../requests";
import { period } from "../run";
import { get, getList, type Changes } from "../state";
import { current, useAnswer, type Asked } from "../useAnswer";
import { figuresOf, LAYERS, type CriticalPath, type Figure, type Layer, type Links } from "./links";
import type { Picture } from "./picture";

/** Up to these numbers of events, the server is asked without the user's say. */
const MOST_TO_REFINE = 6e7;
const MOST_TO_LINK = 1e7;
const MOST_LINKS = 300;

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

/** An export holds more than can be told apart at once. They come longest first. */
function inView(figures: Figure[]): Figure[] {
  const { from, to } = period();
  const room = new Map(LAYERS.map((layer) => [layer, layer === "path" ? Infinity : MOST_LINKS]));
  return figures.filter(({ layer, lines }) => {
    const times = lines.flat().map((corner) => corner.time);
    if (Math.max(...times) < from || Math.min(...times) > to) return false;
    room.set(layer, (room.get(layer) ?? 0) - 1);
    return (room.get(layer) ?? 0) >= 0;
  });
}

function remarksOn(links: Links): string[] {
  return (["messages", "collectives", "waits", "transfers"] as const)
    .filter((layer) => layers().includes(layer) && links[layer].length < links.totals[0][layer])
    .map(
      (layer) =>
        `the ${count(links[layer].length)} longest of ${count(links.totals[0][layer])} ${layer}`,
    );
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

  const figures = all.filter(({ layer }) => layers().includes(layer));
  const cut = links.data ? remarksOn(links.data) : [];
  const remarks = [
    cut.length ? `${isExport ? "this file holds" : "shown are"} ${cut.join(", ")}` : "",
    ...(links.data?.notes.map((note) => note.text) ?? []),
    links.error ?? "",
    path.error ?? "",
  ];
  return { figures: isExport ? inView(figures) : figures, remarks: remarks.filter(Boolean) };
}
