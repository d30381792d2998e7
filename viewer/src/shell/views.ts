// The views, in the order of the menu.
import type { VNode } from "preact";
import { get } from "../state";
import { Timeline } from "../timeline/Timeline";
import { Activity } from "../views/Activity";
import { CallTree } from "../views/CallTree";
import { Communication } from "../views/Communication";
import { Comparison } from "../views/Comparison";
import { FlameGraph } from "../views/FlameGraph";
import { Folding } from "../views/Folding";
import { Live } from "../views/Live";
import { Memory } from "../views/Memory";
import { Overview } from "../views/Overview";
import { Profile } from "../views/Profile";
import { Samples } from "../views/Samples";
import { Source } from "../views/Source";
import { Structure } from "../views/Structure";
import { Waits } from "../views/Waits";

export interface View {
  name: string;
  title: string;
  key: string;
  Content: () => VNode;
  /** Starts a new part of the menu. */
  heading?: string;
}

export const views: View[] = [
  { name: "overview", title: "Overview", key: "o", Content: Overview },
  { name: "timeline", title: "Timeline", key: "t", Content: Timeline },
  { name: "profile", title: "Routines", key: "p", Content: Profile, heading: "Profile" },
  { name: "activity", title: "Ranks", key: "r", Content: Activity },
  { name: "tree", title: "Call tree", key: "c", Content: CallTree },
  { name: "flame", title: "Flame graph", key: "f", Content: FlameGraph },
  { name: "samples", title: "Samples", key: "a", Content: Samples },
  { name: "source", title: "Source", key: "s", Content: Source },
  { name: "messages", title: "Messages", key: "m", Content: Communication, heading: "Analysis" },
  { name: "waits", title: "Waits", key: "w", Content: Waits },
  { name: "memory", title: "Memory", key: "h", Content: Memory },
  { name: "structure", title: "Bursts", key: "b", Content: Structure },
  { name: "folding", title: "Iteration", key: "i", Content: Folding },
  { name: "compare", title: "Compare", key: "x", Content: Comparison, heading: "More" },
  { name: "live", title: "Live", key: "l", Content: Live },
];

export const currentView = (): View => views.find(({ name }) => name === get("view")) ?? views[0];
