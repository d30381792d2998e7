import { effect } from "@preact/signals";
import { render } from "preact";
import { pending } from "./api";
import { App } from "./shell/App";
import { listenToKeys } from "./shell/keys";

effect(() => document.body.setAttribute("aria-busy", String(pending.value.length > 0)));
listenToKeys();
render(<App />, document.body.appendChild(document.createElement("div")));
