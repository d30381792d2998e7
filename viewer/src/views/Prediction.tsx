// The run against its prediction for another machine.
import type { VNode } from "preact";
import { isExport } from "../api";
import { BLUE, ORANGE } from "../colours";
import { seconds } from "../format";
import { requests } from "../requests";
import { hasTrace, useReport } from "../run";
import { get } from "../state";
import { Card, Lacking, Loaded, Prose } from "../ui/Card";
import { Field } from "../ui/controls";
import { Table } from "../ui/Table";

const CONDITIONS = [
  { name: "latency", label: "Latency", placeholder: "e.g. 2us" },
  { name: "bandwidth", label: "Bandwidth", placeholder: "e.g. 12GB/s" },
  { name: "cpu-speed", label: "CPU speed", placeholder: "e.g. 2" },
  { name: "scale", label: "Scale", placeholder: "TIMER=0.5" },
];

export function Prediction(): VNode {
  const given = CONDITIONS.filter(({ name }) => get(name) && !isExport);
  const request = given.length ? "report/predict" : requests.idealPrediction;
  const asked = useReport<{ measured_s: number; predicted_s: number }>(
    hasTrace() ? request : null,
    {
      ...Object.fromEntries(given.map(({ name }) => [name, get(name)])),
      ranks: null,
    },
  );
  const flags = given.map(({ name }) => `--${name} ${get(name)}`).join(" ") || "--ideal";
  if (!hasTrace())
    return (
      <Lacking
        title="Prediction"
        text="A prediction replays a trace. `profrun --trace` records one."
      />
    );
  return (
    <Card
      title="Prediction"
      hint={given.length ? "" : "with a network that takes no time"}
      tools={!isExport && CONDITIONS.map((condition) => <Field {...condition} size={9} />)}
      wide
    >
      <Loaded asked={asked}>
        {({ rows: [{ measured_s, predicted_s }] }) => (
          <Table
            fixed
            rows={[
              { name: "Measured", time: measured_s, colour: BLUE },
              { name: "Predicted", time: predicted_s, colour: ORANGE },
            ]}
            columns={[
              { title: "Run", value: (row) => row.name },
              {
                title: "Time",
                value: (row) => row.time,
                format: seconds,
                bar: (row) => row.colour,
              },
              {
                title: "Speed-up",
                value: (row) => measured_s / row.time,
                format: (ratio) => `${ratio.toFixed(2)}×`,
              },
            ]}
          />
        )}
      </Loaded>
      <p class="hint">
        <Prose
          text={`To see its timeline and routines: \`pprof predict ${flags} -o NEW RUN\`, then \`pprof view RUN NEW\`.`}
        />
      </p>
    </Card>
  );
}
