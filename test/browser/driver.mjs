// node driver.mjs CHROMIUM: lets a test use one browser page. Each line of the input is JSON such as
// {"method": "mouse.click", "arguments": [10, 20]}, and gets one line with the result or the error.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const require = createRequire(new URL("../../viewer/package.json", import.meta.url));
const browser = await require("playwright-core").chromium.launch({
  executablePath: process.argv[2],
  args: ["--disable-gpu", "--disable-quic", "--no-proxy-server"],
});
const page = await browser.newPage({
  viewport: { width: 1400, height: 860 },
  reducedMotion: "reduce",
});
page.setDefaultTimeout(60000);

const seen = { problems: [], requests: [] };
page.on("pageerror", (error) => seen.problems.push(String(error)));
page.on("dialog", (dialog) => (seen.problems.push("a dialog opened"), dialog.dismiss()));
page.on("request", (request) => seen.requests.push(request.url()));
page.on("console", (message) => {
  // The browser logs every refusal by the server, which the page shows as an empty view.
  if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
    seen.problems.push(message.text());
});

async function perform(method, values) {
  if (method in seen) return seen[method].splice(0);
  const names = method.split(".");
  const owner = names.length > 1 ? page[names[0]] : page;
  const result = await owner[names.at(-1)](...values);
  return method === "evaluate" ? result : null;
}

for await (const line of createInterface({ input: process.stdin })) {
  const command = JSON.parse(line);
  const reply = await perform(command.method, command.arguments).then(
    (result) => ({ result: result ?? null }),
    (error) => ({ error: String(error) }),
  );
  console.log(JSON.stringify(reply));
}
await browser.close();
