"""Runs `pprof view`, and uses it over HTTP or in Chromium as a person would."""
import contextlib
import http.client
import json
import shutil
import signal
import subprocess
import tempfile
import urllib.parse

import pytest

from support.build import CONFIG, PPROF, SOURCE, has
from support.commands import environment_with

HAS_VIEWER = has("MICROHTTPD") and bool(
    CONFIG.get("NODE") or (SOURCE / "viewer/dist/viewer.html").exists())
# The shell is Chromium without its windows, which take much time even when nobody sees them.
CHROMIUM = shutil.which("chromium-headless-shell") or shutil.which("chromium")
HAS_BROWSER = HAS_VIEWER and bool(CONFIG.get("NODE") and CHROMIUM)
needs_viewer = pytest.mark.skipif(not HAS_VIEWER, reason="this build lacks Node or libmicrohttpd")

# Answers bring further requests, so it takes several calm frames in a row.
SETTLE = """(async () => {
  for (let calm = 0; calm < 4; ) {
    await new Promise(requestAnimationFrame);
    calm = document.body.getAttribute("aria-busy") === "false" ? calm + 1 : 0;
  }
})()"""

DETAILS = "section[aria-label=Details]"

PIXEL = """((x, y) => {
  const canvas = document.elementsFromPoint(x, y).find((each) => each.matches("canvas"));
  const box = canvas.getBoundingClientRect();
  const [r, g, b] = canvas.getContext("2d").getImageData(x - box.x, y - box.y, 1, 1).data;
  return `rgb(${r}, ${g}, ${b})`;
})(%r, %r)"""

CELLS = """[...element.cells].map(({dataset: {value}, classList}) =>
  value && (classList.contains("number") ? Number(value) : value))"""


class Server:
    def __init__(self, process):
        self.process = process
        self.address = process.stdout.readline().strip()
        parts = urllib.parse.urlsplit(self.address)
        self.port, self.token = parts.port, parts.query.removeprefix("token=")

    def send(self, path, method="GET", headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        connection.request(method, path, headers=headers or {})
        return connection

    def fetch(self, path, **options):
        with contextlib.closing(self.send(path, **options)) as connection:
            response = connection.getresponse()
            return response.status, response.headers, response.read().decode()

    def path(self, request):
        return f"/api/{request}{'&' if '?' in request else '?'}token={self.token}"

    def ask(self, request, status=200):
        found, _, body = self.fetch(self.path(request))
        assert found == status, body[:2000]
        return json.loads(body)

    def refusal(self, request):
        return self.ask(request, 400)["notes"][0]["text"]


@contextlib.contextmanager
def serving(*arguments, launcher=(), env=None, options=("--no-browser",)):
    words = [str(word) for word in (*launcher, PPROF, "view", *options, *arguments)]
    with tempfile.TemporaryFile("w+") as errors, subprocess.Popen(
            words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=errors, text=True,
            env=environment_with(env)) as process:
        try:
            server = Server(process)
            assert server.port, (errors.seek(0), errors.read())
            yield server
        finally:
            process.send_signal(signal.SIGTERM)
            try:
                process.wait(30)
            finally:
                process.kill()


class Page:
    def __init__(self, driver):
        self.driver = driver

    def call(self, method, *arguments):
        """Any method of Playwright's page."""
        print(json.dumps({"method": method, "arguments": arguments}), file=self.driver.stdin,
              flush=True)
        reply = json.loads(self.driver.stdout.readline())
        assert "error" not in reply, reply["error"]
        return reply["result"]

    def do(self, method, *arguments):
        """The same, and then waits until all has loaded."""
        self.call(method, *arguments)
        self.call("evaluate", SETTLE)
        assert self.call("problems") == []

    def open(self, address, **state):
        target = f"{address}#{urllib.parse.urlencode(state)}" if state else address
        if self.call("evaluate", "location.href").split("#")[0] != address:
            self.do("goto", target)
        else:
            # Going there would keep the page, as only the part after the # differs.
            self.call("evaluate", f"history.replaceState(null, '', {json.dumps(target)})")
            self.do("reload")

    def each(self, selector, expression):
        """The expression's value for each `element` that the selector finds."""
        return self.call("evaluate", f"[...document.querySelectorAll({json.dumps(selector)})]"
                                     f".map((element) => {expression})")

    def state(self):
        return dict(urllib.parse.parse_qsl(self.call("evaluate", "location.hash.slice(1)")))

    def text(self, selector="main"):
        return "\n".join(self.each(selector, "element.innerText"))

    def box(self, selector):
        return self.each(selector, "element.getBoundingClientRect().toJSON()")[0]

    def pairs(self, selector):
        return dict(self.each(f"{selector} dt",
                              "[element.textContent, element.nextSibling.textContent]"))

    def table(self, title):
        """The rows of a card, with the unrounded value behind each cell."""
        card = f"section[aria-label={json.dumps(title)}]"
        while any(self.each(f"{card} .more", "(element.click(), true)")):
            self.call("evaluate", SETTLE)
        titles = self.each(f"{card} th", "element.textContent")
        rows = self.each(f"{card} tbody tr", CELLS)
        return [dict(zip(titles, row)) for row in rows]

    def point(self, canvas, across, down):
        """Where shares of a canvas's width and height are."""
        box = self.box(f"canvas[aria-label^={json.dumps(canvas)}]")
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def window(self):
        """The period that the timeline has drawn."""
        return tuple(map(float, self.each(".strips", "element.dataset.drawn")[0].split()))

    def rows(self):
        return self.each(".row-labels li", "element.dataset.row")

    def spot(self, row, time, down=0.5):
        """Where a moment of a row is on the timeline."""
        start, end = map(float, self.each(".strips", "element.dataset.axis")[0].split())
        label = self.box(f".row-labels li[data-row={json.dumps(str(row))}]")
        return (self.point("Timeline", (time - start) / (end - start), 0)[0],
                label["y"] + down * label["height"])

    def hover(self, x, y):
        """The tooltip's title, and its values."""
        self.do("mouse.move", x, y)
        return self.text(".tooltip strong"), self.pairs(".tooltip")

    def details(self):
        return self.text(f"{DETAILS} strong"), self.pairs(DETAILS)

    def colour_at(self, x, y):
        return self.call("evaluate", PIXEL % (x, y))

    def legend(self):
        return dict(self.each("main .legend li",
                              "[element.textContent, element.firstChild.style.background]"))

    def views(self):
        return self.each("nav a", "new URLSearchParams(element.hash.slice(1)).get('view')")

    def go(self, **state):
        """Changes the address without loading the page again."""
        self.do("evaluate", f"location.hash = {json.dumps(urllib.parse.urlencode(state))}")

    def click_line(self, start, end, share=0.5):
        self.do("mouse.click", *(a + share * (b - a) for a, b in zip(start, end)))

    def drag(self, canvas, start, end, down=0.3):
        self.call("mouse.move", *self.point(canvas, start, down))
        self.call("mouse.down")
        self.call("mouse.move", *self.point(canvas, end, down))
        self.do("mouse.up")

    def values(self, title, key, column):
        """One column of a card's table, by another."""
        return {row[key]: row[column] for row in self.table(title)}


@contextlib.contextmanager
def browsing():
    command = [CONFIG["NODE"], SOURCE / "test/browser/driver.mjs", CHROMIUM]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True) as driver:
        yield Page(driver)
