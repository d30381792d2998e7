// The names beside the rows, with the buttons that fold and unfold them.
import type { VNode } from "preact";
import { isExport } from "../api";
import { get, set } from "../state";
import { flip, type Row } from "./rows";

export const GUTTER = 136;

function Fold(props: { name: string; what: string; isOpen: boolean; text?: string }): VNode {
  const { name, what, isOpen, text } = props;
  return (
    <button
      class="fold"
      aria-expanded={isOpen}
      aria-label={what}
      title={what}
      onClick={() => flip(name)}
    >
      {text}
    </button>
  );
}

function Name({ row }: { row: Row }): VNode {
  const { name, label, title } = row;
  if (name.startsWith("h") || isExport) return <span class="name">{label}</span>;
  const isRange = name.includes("-");
  const pick = () =>
    set(isRange ? { ranks: name } : { focus: get("focus") === name ? null : name });
  return (
    <button
      class="name"
      aria-pressed={get("focus") === name}
      title={`${title ? `${title}: ` : ""}show ${isRange ? "only these ranks" : "its call depth"}`}
      onClick={pick}
    >
      {label}
    </button>
  );
}

export function RowLabels({ rows, height }: { rows: Row[]; height: number }): VNode {
  return (
    <ol class="row-labels" style={{ width: GUTTER, fontSize: Math.min(12, height) }}>
      {rows.map((row, at) => {
        const { name, host, folds } = row;
        const startsHost = host && host.row !== rows[at - 1]?.host?.row;
        return (
          <li
            key={host?.row === name || startsHost ? host?.row : name}
            data-row={name}
            style={{ height }}
          >
            {startsHost && (
              <Fold
                name={host.row}
                what={`Host ${host.name}`}
                isOpen={name !== host.row}
                text={host.name}
              />
            )}
            <span class="gap" />
            {folds && (
              <Fold name={folds} what={`Threads of rank ${folds}`} isOpen={name !== folds} />
            )}
            <Name row={row} />
          </li>
        );
      })}
    </ol>
  );
}
