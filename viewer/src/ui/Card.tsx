// The frame of one chart, and what stands in for the chart while there is none.
import type { ComponentChildren, VNode } from "preact";
import type { Answer, Note } from "../api";
import type { Asked } from "../useAnswer";

interface CardProps {
  title: string;
  hint?: ComponentChildren;
  tools?: ComponentChildren;
  wide?: boolean;
  children: ComponentChildren;
}

export function Card({ title, hint, tools, wide, children }: CardProps): VNode {
  return (
    <section class={wide ? "card wide" : "card"} aria-label={title}>
      <header>
        <h2>{title}</h2>
        <span class="hint">{hint}</span>
        <div class="tools">{tools}</div>
      </header>
      {children}
    </section>
  );
}

/** Sets what is `between backticks` as code. */
export function Prose({ text }: { text: string }): VNode {
  // A path or a name at the start keeps its spelling.
  const parts = text.replace(/^[a-z](?=[a-z]*[ ,])/, (first) => first.toUpperCase()).split("`");
  return <>{parts.map((part, at) => (at % 2 ? <code>{part}</code> : part))}</>;
}

export function Empty({ text }: { text: string }): VNode {
  return (
    <p class="empty">
      <Prose text={text} />
    </p>
  );
}

/** A whole view for which the run has no data. */
export function Lacking({ title, text }: { title: string; text: string }): VNode {
  return (
    <Card title={title} wide>
      <Empty text={text} />
    </Card>
  );
}

export function Notes({ notes }: { notes: Note[] }): VNode | null {
  if (notes.length === 0) return null;
  const warns = notes.some((note) => note.severity === "warning");
  return (
    <details class={warns ? "notes warns" : "notes"}>
      <summary>
        <Prose text={notes[0].text} />
        {notes.length > 1 && ` (and ${notes.length - 1} more)`}
      </summary>
      {notes.slice(1).map((note) => (
        <p>
          <Prose text={note.text} />
        </p>
      ))}
    </details>
  );
}

interface LoadedProps<T> {
  asked: Asked<T>;
  /** Shown if the answer has no rows. It should name the flag that would bring some. */
  empty?: string;
  /** Leaves out the answer's notes, where a neighbour has the same. */
  quiet?: boolean;
  children: (data: Answer<T>) => ComponentChildren;
}

export function Loaded<T>({ asked, empty, quiet, children }: LoadedProps<T>): VNode {
  const { data, error, isLoading, isCancelled, retry } = asked;
  if (isCancelled)
    return (
      <p class="empty">
        Loading was cancelled. <button onClick={retry}>Load again</button>
      </p>
    );
  if (error) return <Empty text={error} />;
  if (!data) return <p class="empty loading">Loading…</p>;
  const isEmpty = empty && (data as { rows?: unknown[] }).rows?.length === 0;
  return (
    <div class={isLoading ? "stale" : ""}>
      {isEmpty ? <Empty text={empty} /> : children(data)}
      {!quiet && <Notes notes={data.notes.filter((n) => n.severity !== "hint")} />}
    </div>
  );
}
