// A table that sorts by any column, with bars.
import { max } from "d3-array";
import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { count, type Format } from "../format";

export interface Column<Row> {
  title: string;
  value: (row: Row) => number | string | null;
  /** Makes it a column of numbers. */
  format?: Format;
  render?: (row: Row) => ComponentChildren;
  /** The colour of a bar beside the number. */
  bar?: (row: Row) => string;
  /** What a full bar stands for, if not the column's highest value. */
  most?: number;
  /** Gives a column of text more room. */
  isLong?: boolean;
  /** Leaves it out if no row has a value. */
  isOptional?: boolean;
}

interface Props<Row> {
  rows: Row[];
  columns: Column<Row>[];
  /** How many rows show at first. */
  first?: number;
  onPick?: (row: Row) => void;
  isPicked?: (row: Row) => boolean;
  /** Rows stay in their order. */
  fixed?: boolean;
}

const MORE_ROWS = 200;

function compare(a: number | string | null, b: number | string | null): number {
  return typeof a === "string" ? a.localeCompare(String(b)) : Number(b) - Number(a);
}

function Cell<Row>({ row, column, most }: { row: Row; column: Column<Row>; most: number }): VNode {
  const { format, render, bar } = column;
  const value = column.value(row);
  if (!format)
    return (
      <td
        class={column.isLong ? "text long" : "text"}
        data-value={value}
        title={String(value ?? "")}
      >
        {render ? render(row) : value}
      </td>
    );
  const text = value === null ? "" : format(Number(value));
  const width = `${(100 * Math.abs(Number(value))) / most}%`;
  return (
    <td class={bar ? "number barred" : "number"} data-value={value}>
      {bar ? (
        <div>
          <span>{text}</span>
          <b>{Number(value) !== 0 && <i style={{ width, background: bar(row) }} />}</b>
        </div>
      ) : (
        text
      )}
    </td>
  );
}

export function Table<Row>(props: Props<Row>): VNode {
  const { rows, first = 25, onPick, isPicked, fixed } = props;
  const columns = props.columns.filter(
    ({ isOptional, value }) => !isOptional || rows.some((row) => value(row)),
  );
  const [order, setOrder] = useState({ title: "", sign: 1 });
  const [added, setAdded] = useState(0);
  // A button for the last row or two would take their room.
  const shown = rows.length <= first + added + 2 ? rows.length : first + added;
  const key = columns.find((column) => column.title === order.title)?.value;
  const sorted = key ? [...rows].sort((a, b) => order.sign * compare(key(a), key(b))) : rows;
  const mosts = columns.map(
    ({ bar, value, most }) =>
      most || (bar && max(rows, (row) => Math.abs(Number(value(row))))) || 1,
  );
  const sortBy = (title: string) =>
    setOrder({ title, sign: title === order.title ? -order.sign : 1 });
  const pickByKey = (event: KeyboardEvent, row: Row) =>
    event.key === "Enter" && event.target === event.currentTarget && onPick?.(row);
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {columns.map(({ title, format, bar }) => (
              <th class={bar ? "barred" : format ? "number" : "text"}>
                {fixed ? (
                  <span>{title}</span>
                ) : (
                  <button onClick={() => sortBy(title)}>{title}</button>
                )}
                {title === order.title && (order.sign > 0 ? " ↓" : " ↑")}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {sorted.slice(0, shown).map((row) => (
            <tr
              class={isPicked?.(row) ? "picked" : ""}
              tabIndex={onPick ? 0 : undefined}
              onClick={() => onPick?.(row)}
              onKeyDown={(event) => pickByKey(event, row)}
            >
              {columns.map((column, at) => (
                <Cell {...{ row, column }} most={mosts[at]} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > shown && (
        <button class="more" onClick={() => setAdded(added + MORE_ROWS)}>
          Show more ({count(rows.length - shown)} left)
        </button>
      )}
    </div>
  );
}
