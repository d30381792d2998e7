// Asks the server, or in an export the answers that the page holds.
import { signal } from "@preact/signals";
import type { Changes } from "./state";

export interface Note {
  severity: "error" | "warning" | "note" | "hint";
  text: string;
}

export interface Rows<Row> {
  rows: Row[];
}

export type Answer<T> = T & { notes: Note[] };

const storedText = document.getElementById("answers")?.textContent;
const stored = storedText ? new Map<string, unknown>(JSON.parse(storedText)) : null;
export const isExport = stored !== null;

const token = new URLSearchParams(location.search).get("token") ?? "";

/** The requests that are under way. */
export const pending = signal<AbortController[]>([]);

export function cancelAll(): void {
  pending.value.forEach((controller) => controller.abort());
}

/** As the server escapes it, so that an export finds its answers. */
function escape(value: string): string {
  const hex = (character: string) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
  return encodeURIComponent(value).replace(/[^a-z0-9%]/gi, hex);
}

/** Later parameters replace earlier ones. */
export function withParameters(request: string, parameters: Changes): string {
  const added = Object.entries(parameters)
    .filter(([, value]) => value !== null && value !== undefined && value !== "")
    .map(([name, value]) => `${name}=${escape(String(value))}`);
  return added.length ? request + (request.includes("?") ? "&" : "?") + added.join("&") : request;
}

async function download(request: string, signal: AbortSignal): Promise<unknown> {
  try {
    return await (await fetch(`api/${withParameters(request, { token })}`, { signal })).json();
  } catch {
    throw new Error("The server does not answer. Is `pprof view` still running?");
  }
}

export async function ask<T>(request: string, signal: AbortSignal): Promise<Answer<T>> {
  const answer = (stored ? stored.get(request) : await download(request, signal)) as Answer<T>;
  if (!answer) throw new Error("An exported file does not hold this; `pprof view` shows it.");
  const error = answer.notes.find((note) => note.severity === "error");
  if (error) throw new Error(error.text);
  return answer;
}
