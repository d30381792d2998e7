// The page: a header, the menu, the whole run's thumbnail and the current view.
import type { VNode } from "preact";
import { useErrorBoundary, useLayoutEffect } from "preact/hooks";
import { isExport, type Rows } from "../api";
import { ranking, type Routine } from "../colours";
import { requests } from "../requests";
import { hasTrace, isZoomed, run, type Run } from "../run";
import { addressWith } from "../state";
import { Empty, Loaded } from "../ui/Card";
import { Tooltip } from "../ui/Tooltip";
import { useAnswer } from "../useAnswer";
import { Header } from "./Header";
import { Help } from "./Help";
import { Thumbnail } from "./Thumbnail";
import { currentView, views, type View } from "./views";

function Menu(): VNode {
  return (
    <nav aria-label="Views">
      {views.map(({ name, title, key, heading }) => (
        <>
          {heading && <h3>{heading}</h3>}
          <a
            href={addressWith({ view: name })}
            aria-current={name === currentView().name ? "page" : undefined}
          >
            {title}
            <kbd>{key}</kbd>
          </a>
        </>
      ))}
    </nav>
  );
}

function Guarded({ view }: { view: View }): VNode {
  const [error] = useErrorBoundary((problem) => console.error(problem));
  return error ? <Empty text={`This view failed: ${error}`} /> : <view.Content />;
}

export function App(): VNode {
  const asked = useAnswer<Run>(requests.run);
  const routines = useAnswer<Rows<Routine>>(requests.routines);
  useLayoutEffect(() => {
    if (asked.data) run.value = asked.data;
    if (asked.data) document.title = `${asked.data.facts[0].name} · profmpi`;
    if (routines.data) ranking.value = routines.data.rows;
  }, [asked.data, routines.data]);
  if (run.value.facts.length === 0) return <Loaded asked={asked}>{() => null}</Loaded>;
  const view = currentView();
  return (
    <div class="app">
      <Header />
      <Menu />
      <div class="stage">
        {hasTrace() && <Thumbnail />}
        <main aria-label={view.title}>
          {isExport && isZoomed() && view.name !== "timeline" && (
            <p class="banner wide">
              In an exported file only time axes zoom. Tables and other charts cover all of it.
            </p>
          )}
          <Guarded key={view.name} view={view} />
        </main>
      </div>
      <Help />
      <Tooltip />
    </div>
  );
}
