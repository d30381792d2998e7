"""Real and imported traces in Chromium: what a person sees is what pprof's CSV has."""
import math

import pytest

from support.apps import INPUTS, installed
from support.build import CONFIG
from support.commands import pprof, run, table
from support.exported import needs_otf2
from support.mpi import compile_serial, mpi_named
from support.outside import outside_data
from support.viewed_jobs import ring_job
from support.viewer import serving

CLEARANCE_TRIES = 20


def lammps(folder):
    (folder / "in.lj").write_text((INPUTS / "in.lj").read_text().replace("run 500", "run 20"))
    mpi_named("openmpi").profrun(4, "--trace", installed("lmp", "lammps"), "-in", "in.lj", "-log",
                                 "none", cwd=folder)
    return folder


def otf2(folder):
    run(compile_serial("convert/archive.c", *CONFIG["OTF2_LIBS"].split()), folder / "a", 1, 0)
    return folder / "a/traces.otf2"


def paraver(folder):
    pprof("export", "--to", "paraver", "-o", folder / "ring.prv", ring_job().write(folder))
    return folder / "ring.prv"


def score_p(folder):
    return outside_data("otf2") / "ping-pong/traces.otf2"


def extrae(folder):
    return outside_data("paraver") / "epoch_4proc.prv.gz"


@pytest.fixture(scope="module", ids=lambda make: make.__name__, params=[
    lammps, pytest.param(otf2, marks=needs_otf2), paraver, pytest.param(score_p, marks=needs_otf2),
    extrae])
def served(request, page, tmp_path_factory):
    trace = request.param(tmp_path_factory.mktemp("trace"))
    with serving(trace) as server:
        yield trace, server.address


def messages_between_ranks(trace):
    return [row for row in table("messages", trace) if row["src"] != row["dst"]]


def period_of(messages):
    return min(row["send_s"] for row in messages), max(row["recv_s"] for row in messages)


def matrix_cell(page, size, src, dst):
    box = page.box("canvas[aria-label='Communication matrix']")
    side = (box["height"] - 34) / size
    return page.hover(box["x"] + 37 + (dst + 0.5) * side, box["y"] + 34 + (src + 0.5) * side)[1]


def test_after_a_drag_every_chart_has_the_window(page, served):
    trace, address = served
    first, last = period_of(messages_between_ranks(trace))
    page.open(address, view="timeline", **{"from": first, "to": last})
    page.drag("Timeline", 0.02, 0.7)
    state = page.state()
    assert page.window() == pytest.approx((float(state["from"]), float(state["to"])), abs=1e-9)
    assert page.window() == pytest.approx([first + share * (last - first) for share in (0.02, 0.7)],
                                          abs=(last - first) / 200)
    window = "--from", state["from"], "--to", state["to"]
    flat = table("flat", "--total", *window, trace)
    exclusive = {row["name"]: row["excl_s"] for row in flat}
    assert page.values("Exclusive time", "Routine", "Time") == exclusive
    assert exclusive != {row["name"]: row["excl_s"] for row in table("flat", "--total", trace)}

    page.do("keyboard.press", "p")
    assert page.values("Profile", "Routine", "Time") == exclusive
    assert page.values("Profile", "Routine", "Calls") == {row["name"]: row["calls"] for row in flat}

    page.do("keyboard.press", "m")
    for title, by in ("Tag", "tag"), ("Communicator", "comm"):
        assert page.values(f"By {title.lower()}", title, "Bytes") == {
            str(row[by]): row["bytes"] for row in table("comm", "--by", by, *window, trace)} != {}
    size = len(table("nodes", trace))
    for pair in table("comm", *window, trace)[:4]:
        cell = matrix_cell(page, size, pair["src"], pair["dst"])
        assert (cell["Messages"], cell["Bytes"].split()[0]) == (f"{pair['messages']:,}",
                                                                f"{pair['bytes']:,}")


def distance(point, start, end):
    along = [b - a for a, b in zip(start, end)]
    share = sum(d * (p - a) for d, p, a in zip(along, point, start)) / sum(d * d for d in along)
    return math.dist(point, [a + min(1, max(0, share)) * d for a, d in zip(start, along)])


def clearest_point(page, messages):
    """The message, and the point of its line, that are furthest from all other lines."""
    start, end = page.window()
    left, right = (page.point("Timeline", share, 0)[0] for share in (0, 1))
    heights = {int(row): page.spot(row, start)[1] for row in page.rows()}
    shown = [row for row in messages if row["recv_s"] >= start and row["send_s"] <= end]
    lines = [[(left + (right - left) * (row[time] - start) / (end - start), heights[row[rank]])
              for time, rank in (("send_s", "src"), ("recv_s", "dst"))] for row in shown]
    points = [(at, [a + step / CLEARANCE_TRIES * (b - a) for a, b in zip(*line)])
              for at, line in enumerate(lines) for step in range(1, CLEARANCE_TRIES)]
    at, point = max(((at, point) for at, point in points if left < point[0] < right),
                    key=lambda pair: min((distance(pair[1], *line) for other, line
                                          in enumerate(lines) if other != pair[0]), default=0))
    return shown[at], point


def test_a_click_on_a_message_gives_its_row_of_the_csv(page, served):
    trace, address = served
    messages = messages_between_ranks(trace)
    first, last = period_of(messages[len(messages) // 2:][:6])
    page.open(address, view="timeline", rows="ranks", show="messages",
              **{"from": first, "to": last})
    message, point = clearest_point(page, messages)
    page.do("mouse.click", *point)
    title, shown = page.details()
    assert title == "Message"
    assert [shown[key].split(",")[0] for key in ("From", "To")] == [
        f"rank {message[key]}" for key in ("src", "dst")]
    assert (shown["Length"], shown["Tag"]) == (f"{message['bytes']:,} bytes", str(message["tag"]))
    assert [float(shown[key].split()[0]) for key in ("Sent", "Received")] == pytest.approx(
        [message["send_s"], message["recv_s"]], abs=1e-9)
    sent_in, received_in = page.each(".stack", "element.querySelector('.name').textContent")
    assert "send" in sent_in.lower() and ("recv" in received_in.lower() or "Wait" in received_in)


def test_a_host_expands_into_its_ranks_and_collapses(page, served):
    trace, address = served
    nodes = table("nodes", trace)
    hosts = list(dict.fromkeys(row["host"] for row in nodes))
    page.open(address, view="timeline", rows="hosts", show="none")
    collapsed = page.rows()
    assert page.each(".row-labels .fold", "element.textContent") == hosts
    button = f".row-labels button[aria-label='Host {hosts[-1]}']"
    page.do("click", button)
    own = [row for row in nodes if row["host"] == hosts[-1]]
    assert page.rows() == collapsed[:-1] + [str(row["rank"]) for row in own]
    middle = page.spot(own[-1]["rank"], page.window()[1] / 2)
    assert page.hover(*middle)[1]["Row"] == page.rows()[-1]
    page.do("click", button)
    assert page.rows() == collapsed
