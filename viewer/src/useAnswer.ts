// Keeps a component supplied with the answer to its current request.
import { signal } from "@preact/signals";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { ask, pending, type Answer } from "./api";

export interface Asked<T> {
  /** While loading, or once that was cancelled, it is that of an earlier request. */
  data?: Answer<T>;
  error?: string;
  isLoading: boolean;
  isCancelled: boolean;
  retry: () => void;
}

const MOST_REMEMBERED = 30;
const CALM_MS = 120;

/** Raised to ask everything again, as the job runs on. */
export const edition = signal(0);

const remembered = new Map<string, unknown>();

function remember(key: string, answer: unknown): void {
  remembered.set(key, answer);
  if (remembered.size > MOST_REMEMBERED) remembered.delete([...remembered.keys()][0]);
}

interface Outcome<T> {
  key?: string;
  data?: Answer<T>;
  error?: string;
  isCancelled?: boolean;
}

/** With a null request, it asks nothing and keeps what it has. */
export function useAnswer<T>(request: string | null): Asked<T> {
  const [outcome, setOutcome] = useState<Outcome<T>>({});
  const [attempt, setAttempt] = useState(0);
  const lastChangeMs = useRef(-Infinity);
  const key = `${edition.value} ${attempt} ${request}`;

  useLayoutEffect(() => {
    if (request === null) return;
    if (remembered.has(key)) return setOutcome({ key, data: remembered.get(key) as Answer<T> });
    const controller = new AbortController();
    let isWanted = true;
    pending.value = [...pending.peek(), controller];
    const load = async () => {
      // In a quick run of changes, only the last is worth the server's time.
      const isHurried = performance.now() - lastChangeMs.current < CALM_MS;
      lastChangeMs.current = performance.now();
      if (isHurried) await new Promise((wake) => setTimeout(wake, CALM_MS / 2));
      const data = await ask<T>(request, controller.signal);
      remember(key, data);
      if (isWanted) setOutcome({ key, data });
    };
    load()
      .catch((error: Error) => {
        if (!isWanted) return;
        if (controller.signal.aborted) setOutcome((old) => ({ ...old, key, isCancelled: true }));
        else setOutcome({ key, error: error.message });
      })
      .finally(() => (pending.value = pending.peek().filter((each) => each !== controller)));
    return () => {
      isWanted = false;
      controller.abort();
    };
  }, [key]);

  const isCurrent = outcome.key === key;
  return {
    data: outcome.data,
    error: isCurrent ? outcome.error : undefined,
    isLoading: request !== null && !isCurrent,
    isCancelled: isCurrent && outcome.isCancelled === true,
    retry: () => setAttempt((count) => count + 1),
  };
}

/** The answer to the current request, and never an earlier one. */
export function current<T>(asked: Asked<T>): Answer<T> | undefined {
  return asked.isLoading || asked.isCancelled ? undefined : asked.data;
}
