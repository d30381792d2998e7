// The timeline view.
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { ranking, swatchOf } from "../colours";
import { amount } from "../format";
import { hasTrace, period, run, shownRanks } from "../run";
import { get, getNumber, set } from "../state";
import { Card, Lacking, Loaded, Notes, Prose } from "../ui/Card";
import { Legend, matchesFilter } from "../ui/controls";
import { useWidth } from "../ui/useWidth";
import { CallDepth } from "./CallDepth";
import { Details } from "./Details";
import { useInteresting } from "./interesting";
import type { Picture } from "./picture";
import { GUTTER } from "./RowLabels";
import { level, rowsAsDrawn, rowsOf } from "./rows";
import { Strips, type Picked } from "./Strips";
import { MessageFilter, Toolbar } from "./Toolbar";
import { Tracks } from "./Tracks";
import { useOverlay, usePicture } from "./usePicture";
import { WindowProfile } from "./WindowProfile";

const ROWS_ON_A_PAGE = 64;
const [LOWEST_ROW, HIGHEST_ROW] = [10, 64];
/** What the rest of the page takes of the window's height. */
const OTHER_HEIGHT = 330;

export function heightOfRows(count: number, room: number): number {
  return Math.max(LOWEST_ROW, Math.min(HIGHEST_ROW, Math.floor(room / count)));
}

export function PictureLegend({ picture }: { picture: Picture }): VNode {
  const place = new Map(ranking.value.map(({ name }, at) => [name, at]));
  const names = picture.names
    .filter(matchesFilter)
    .sort((a, b) => (place.get(a.name) ?? Infinity) - (place.get(b.name) ?? Infinity));
  return <Legend swatches={names.map(swatchOf)} />;
}

function Pager({ page, rows }: { page: number; rows: number }): VNode {
  const end = Math.min(rows, (page + 1) * ROWS_ON_A_PAGE);
  return (
    <div class="control">
      <span>
        Rows {page * ROWS_ON_A_PAGE + 1} to {end} of {rows}
      </span>
      <button disabled={page === 0} onClick={() => set({ page: page - 1 })}>
        Previous
      </button>
      <button disabled={end === rows} onClick={() => set({ page: page + 1 })}>
        Next
      </button>
    </div>
  );
}

function useRows(ranks: string | null) {
  return useMemo(() => {
    const shown = shownRanks(ranks ?? "");
    return { depth: level(shown.length), all: rowsOf(shown) };
  }, [ranks, get("rows"), get("flipped"), run.value]);
}

function Traced(): VNode {
  const [frame, width] = useWidth();
  const [picked, setPicked] = useState<Picked>();
  const { ranks, problem } = useInteresting();
  const { depth, all } = useRows(ranks);
  const lastPage = Math.ceil(all.length / ROWS_ON_A_PAGE) - 1;
  const page = Math.max(0, Math.min(Math.floor(getNumber("page")) || 0, lastPage));
  const chosen = all.slice(page * ROWS_ON_A_PAGE, (page + 1) * ROWS_ON_A_PAGE);
  const columns = Math.max(100, width - GUTTER);
  const names = chosen.map((row) => row.name).join(",");
  const scene = width && ranks !== null ? { ...period(), columns, rows: names, ranks } : null;
  const room = (innerHeight - OTHER_HEIGHT) * (get("plots") || get("focus") ? 0.5 : 1);
  const picture = usePicture(
    scene,
    Math.min(24, heightOfRows(chosen.length || ROWS_ON_A_PAGE, room)),
  );
  const { figures, remarks, insist } = useOverlay(scene, picture);
  const rows = chosen.length || !picture.data ? chosen : rowsAsDrawn(picture.data);
  const found = picture.data?.scene[0];
  const said = [
    problem,
    found?.is_exact === 0 && "sketched from the index; zoom in for exact rows",
    ...remarks,
  ];
  return (
    <>
      <Toolbar level={depth} />
      <div class="split wide">
        <Card
          title="Timeline"
          hint={found && `${amount(found.events)} events`}
          tools={
            <>
              <MessageFilter />
              {lastPage > 0 && <Pager page={page} rows={all.length} />}
            </>
          }
        >
          <div ref={frame}>
            <Loaded asked={{ ...picture, isLoading: false }}>
              {(data) => (
                <>
                  <Strips
                    {...{ rows, figures, picked }}
                    picture={data}
                    rowHeight={heightOfRows(rows.length, room)}
                    period={period()}
                    onPick={setPicked}
                  />
                  <PictureLegend picture={data} />
                </>
              )}
            </Loaded>
            <p class="remarks hint">
              {said.map(
                (text) =>
                  text && (
                    <span>
                      <Prose text={text} />.{" "}
                    </span>
                  ),
              )}
              {insist && (
                <>
                  Zoom in to see messages and waits, or{" "}
                  <button class="link" onClick={insist}>
                    read all these events
                  </button>
                  .
                </>
              )}
            </p>
            {width > 0 && get("focus") && (
              <CallDepth
                row={get("focus")}
                columns={columns}
                onPick={(item) => setPicked({ item })}
              />
            )}
            {width > 0 && <Tracks columns={Math.round(columns / 2)} />}
            <Notes notes={run.value.notes} />
          </div>
        </Card>
        <aside>
          <Details item={picked?.item} />
          <WindowProfile mayAsk={scene !== null && !picture.isLoading} />
        </aside>
      </div>
    </>
  );
}

export function Timeline(): VNode {
  if (hasTrace()) return <Traced />;
  return <Lacking title="Timeline" text="This run has no trace. `profrun --trace` records one." />;
}
