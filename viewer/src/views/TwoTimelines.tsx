// Two timelines on one axis.
import type { VNode } from "preact";
import { period } from "../run";
import type { Changes } from "../state";
import { GUTTER } from "../timeline/RowLabels";
import { rowsAsDrawn } from "../timeline/rows";
import { Strips } from "../timeline/Strips";
import { heightOfRows, PictureLegend } from "../timeline/Timeline";
import { usePicture } from "../timeline/usePicture";
import { Card, Loaded } from "../ui/Card";
import { useWidth } from "../ui/useWidth";

const ROOM = 100;

export function TwoTimelines({ sides }: { sides: Changes[] }): VNode {
  const [frame, width] = useWidth();
  const common = {
    fit: 8,
    ...period(),
    columns: Math.max(100, width - GUTTER),
  };
  const pictures = [
    usePicture(width ? { ...common, ...sides[0] } : null, 12),
    usePicture(width ? { ...common, ...sides[1] } : null, 12),
  ];
  return (
    <Card title="Timelines" wide>
      <div ref={frame}>
        {pictures.map((asked, at) => (
          <Loaded asked={{ ...asked, isLoading: false }}>
            {(picture) => (
              <>
                <h3>{"AB"[at]}</h3>
                <Strips
                  picture={picture}
                  rows={rowsAsDrawn(picture)}
                  rowHeight={Math.min(36, heightOfRows(picture.rows.length, ROOM))}
                  period={period()}
                />
                {at === 1 && <PictureLegend picture={picture} />}
              </>
            )}
          </Loaded>
        ))}
      </div>
    </Card>
  );
}
