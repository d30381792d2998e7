// node build.js PAGE: bundles the viewer, with its libraries and their licences, into one page.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const here = dirname(fileURLToPath(import.meta.url));

function bundle(entry, format) {
  const { outputFiles, metafile } = buildSync({
    absWorkingDir: here,
    entryPoints: [entry],
    format,
    bundle: true,
    minify: true,
    metafile: true,
    write: false,
    target: ["chrome100", "firefox102", "safari15.4"],
  });
  const [{ inputs }] = Object.values(metafile.outputs);
  return { text: outputFiles[0].text.trim(), inputs: Object.keys(inputs) };
}

function licencesOf(inputs) {
  const folders = inputs.map((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0]);
  return [...new Set(folders.filter(Boolean))].sort().map((folder) => {
    const read = (name) => readFileSync(join(here, folder, name), "utf8");
    const { name, version } = JSON.parse(read("package.json"));
    const file = readdirSync(join(here, folder)).find((each) => /^licen[cs]e/i.test(each));
    return `${name} ${version}\n\n${read(file).trim()}`;
  });
}

const hash = (text) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;

const script = bundle("src/main.tsx", "iife");
const style = bundle("src/style.css").text;
const requests = Buffer.from(bundle("src/requests.ts", "esm").text).toString("base64");
const { exportedRequests } = await import(`data:text/javascript;base64,${requests}`);
const parts = {
  policy:
    `default-src 'none'; script-src ${hash(script.text)}; style-src ${hash(style)}; ` +
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'",
  style,
  licences: licencesOf(script.inputs).join("\n\n\n"),
  requests: exportedRequests.join("\n"),
  script: script.text,
};
const page = readFileSync(join(here, "src/page.txt"), "utf8");
writeFileSync(
  process.argv[2],
  page.replace(/\{(\w+)\}/g, (_, name) => parts[name]),
);
