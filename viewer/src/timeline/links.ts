// What is drawn over the rows. Each thing becomes a figure, which can be drawn, hit and described.
import { bytes, count, moment, phrase, seconds } from "../format";
import type { Description } from "../ui/Pairs";

interface Ends {
  src_row: string | null;
  src: number;
  src_thread: number;
  dst_row: string | null;
  dst: number;
  dst_thread: number;
}

interface Stay {
  row: string | null;
  rank: number;
  thread: number;
  from_s: number;
  to_s: number;
}

interface Message extends Ends {
  send_s: number;
  recv_s: number;
  post_s: number;
  bytes: number;
  tag: number;
  comm: string | null;
}

interface Collective {
  name: string;
  comm: string | null;
  ranks: number;
  root: number | null;
  bytes_sent: number;
  first_enter_s: number;
  last_enter_s: number;
  last_exit_s: number;
  last_rank: number;
  /** "ROW THREAD ENTER EXIT", with commas. */
  members: string;
}

type Wait = Stay & { pattern: string; name: string; cause_rank: number; cause_thread: number };
type Transfer = Stay & { name: string; file: string; offset: number | null; bytes: number };
type Fork = Ends & { kind: string; from_s: number; to_s: number };

export interface Links {
  messages: Message[];
  collectives: Collective[];
  waits: Wait[];
  transfers: Transfer[];
  forks: Fork[];
  totals: Record<"messages" | "collectives" | "waits" | "transfers", number>[];
}

export interface CriticalPath {
  stretches: Stay[];
}

export const LAYERS = ["messages", "collectives", "transfers", "forks", "waits", "path"] as const;
export type Layer = (typeof LAYERS)[number];

/** A moment on one thread, whose calls the details show. */
export interface Probe {
  title: string;
  row: string;
  time: number;
}

export interface Item extends Description {
  probes: Probe[];
}

/** A row of null is one that is not shown; the rank then tells whether it lies above or below. */
export interface Corner {
  time: number;
  row: string | null;
  rank: number;
}

export interface Figure {
  layer: Layer;
  lines: Corner[][];
  item: () => Item;
}

const NANOSECOND = 1e-9;
const who = (rank: number, thread: number) => `rank ${rank}${thread ? `, thread ${thread}` : ""}`;

const between = (ends: Ends, from: number, to: number): Corner[] => [
  { time: from, row: ends.src_row, rank: ends.src },
  { time: to, row: ends.dst_row, rank: ends.dst },
];

const along = ({ row, rank, from_s, to_s }: Stay): Corner[] =>
  [from_s, to_s].map((time) => ({ time, row, rank }));

const within = (title: string, { rank, thread, from_s, to_s }: Stay): Probe => ({
  title,
  row: `${rank}.${thread}`,
  time: (from_s + to_s) / 2,
});

const messageFigure = (message: Message): Figure => ({
  layer: "messages",
  lines: [between(message, message.send_s, message.recv_s)],
  item: () => {
    const { src, src_thread, dst, dst_thread, send_s, recv_s, post_s } = message;
    const moving = recv_s - Math.max(send_s, post_s);
    return {
      title: "Message",
      pairs: [
        ["From", who(src, src_thread)],
        ["To", who(dst, dst_thread)],
        ["Length", `${count(message.bytes)} bytes`],
        ["Tag", message.tag],
        ["Communicator", message.comm],
        ["Sent", moment(send_s)],
        ["Received", moment(recv_s)],
        ["Under way", seconds(recv_s - send_s)],
        ["Bandwidth", moving > 0 ? `${bytes(message.bytes / moving)}/s` : null],
      ],
      probes: [
        { title: "Sent in", row: `${src}.${src_thread}`, time: send_s },
        {
          title: "Received in",
          row: `${dst}.${dst_thread}`,
          time: Math.max(0, recv_s - NANOSECOND),
        },
      ],
    };
  },
});

function collectiveFigure(collective: Collective): Figure {
  const members = collective.members.split(",").map((member) => member.split(" "));
  const edge = (field: number) =>
    members.map((each) => ({ time: Number(each[field]), row: each[0], rank: parseInt(each[1]) }));
  const { first_enter_s, last_enter_s, last_exit_s } = collective;
  return {
    layer: "collectives",
    lines: [edge(2), edge(3)],
    item: () => ({
      title: collective.name,
      pairs: [
        ["Ranks", count(collective.ranks)],
        ["Communicator", collective.comm],
        ["Root", collective.root],
        ["Sent", bytes(collective.bytes_sent)],
        ["First in", moment(first_enter_s)],
        ["Last in", `rank ${collective.last_rank}, ${seconds(last_enter_s - first_enter_s)} later`],
        ["Last out", `after ${seconds(last_exit_s - first_enter_s)}`],
      ],
      probes: [{ title: "Called in", row: members[0][1], time: Number(members[0][2]) }],
    }),
  };
}

const waitFigure = (wait: Wait): Figure => ({
  layer: "waits",
  lines: [along(wait)],
  item: () => ({
    title: `Wait: ${phrase(wait.pattern).toLowerCase()}`,
    pairs: [
      ["Waiting", who(wait.rank, wait.thread)],
      ["For", who(wait.cause_rank, wait.cause_thread)],
      ["In", wait.name],
      ["From", moment(wait.from_s)],
      ["Duration", seconds(wait.to_s - wait.from_s)],
    ],
    probes: [
      within("Waiting in", wait),
      within("Meanwhile", { ...wait, rank: wait.cause_rank, thread: wait.cause_thread }),
    ],
  }),
});

const transferFigure = (transfer: Transfer): Figure => ({
  layer: "transfers",
  lines: [along(transfer)],
  item: () => ({
    title: transfer.name,
    pairs: [
      ["File", transfer.file],
      ["Offset", transfer.offset === null ? null : count(transfer.offset)],
      ["Length", `${count(transfer.bytes)} bytes`],
      ["From", moment(transfer.from_s)],
      ["Duration", seconds(transfer.to_s - transfer.from_s)],
    ],
    probes: [within("Called in", transfer)],
  }),
});

const forkFigure = (fork: Fork): Figure => ({
  layer: "forks",
  lines: [between(fork, fork.from_s, fork.to_s)],
  item: () => ({
    title: `Thread ${fork.kind}`,
    pairs: [
      ["From", `thread ${fork.src}.${fork.src_thread}`],
      ["To", `thread ${fork.dst}.${fork.dst_thread}`],
      ["At", moment(fork.from_s)],
      ["Delay", seconds(fork.to_s - fork.from_s)],
    ],
    probes: [{ title: "In", row: `${fork.src}.${fork.src_thread}`, time: fork.from_s }],
  }),
});

/** The stretches come last first. Each is joined to the next, where that is shown. */
function pathFigures(stretches: Stay[]): Figure[] {
  return stretches.flatMap((stretch, at): Figure[] => {
    const next = stretches[at - 1];
    const item = (): Item => ({
      title: "Critical path",
      pairs: [
        ["On", who(stretch.rank, stretch.thread)],
        ["From", moment(stretch.from_s)],
        ["Duration", seconds(stretch.to_s - stretch.from_s)],
      ],
      probes: [within("Halfway in", stretch)],
    });
    const line = [...along(stretch), ...(next?.row ? [along(next)[0]] : [])];
    return stretch.row ? [{ layer: "path", lines: [line], item }] : [];
  });
}

export function figuresOf(links?: Links, path?: CriticalPath): Figure[] {
  return [
    ...(links?.waits.map(waitFigure) ?? []),
    ...(links?.transfers.map(transferFigure) ?? []),
    ...(links?.collectives.map(collectiveFigure) ?? []),
    ...(links?.forks.map(forkFigure) ?? []),
    ...pathFigures(path?.stretches ?? []),
    ...(links?.messages.map(messageFigure) ?? []),
  ];
}
