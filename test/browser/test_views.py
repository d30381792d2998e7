"""The other views in Chromium, against planted values and pprof's CSV."""
import pytest

from support.commands import only, pprof, table, where
from support.jobs import mpi_job, started, victim, wait_until
from support.mpi import first_mpi, line_of, runs_in
from support.planted_phases import Phase, frames, sampled_run
from support.tau_files import as_text, rows_of, sample_tree, write_files
from support.viewed_jobs import MARKUP, markup_job, ring_job
from support.viewer import serving

HAS_BLUE_AND_ORANGE = """[[2, 0], [0, 2]].map(([high, low]) => element.getContext("2d")
    .getImageData(0, 0, element.width, element.height).data
    .some((_, at, all) => at % 4 === 0 && all[at + high] > 150 && all[at + low] < 20))"""


@pytest.fixture(scope="module")
def planted(page, ring):
    with serving(ring) as server:
        yield server.address


@pytest.fixture(scope="module")
def toured(page, tour):
    with serving(tour) as server:
        yield server.address


def by(key, column, *words):
    return {row[key]: row[column] for row in table(*words)}


def column_of(page, chart, at, count):
    """The tooltip of one column of a chart, whose axis takes 72 pixels."""
    box = page.box(f"canvas[aria-label='{chart}']")
    return page.hover(box["x"] + 72 + (box["width"] - 72) * (at + 0.5) / count, box["y"] + 50)


def test_the_overview(page, planted, ring):
    page.open(planted)
    assert page.pairs(".figures")["Run time"] == "33.0 s"
    assert dict(page.each(".gauge", "[element.dataset.metric, +element.dataset.value]")) == by(
        "metric", "value", "efficiency", ring)
    assert page.values("Time by group", "Group", "Time") == by("group", "excl_s", "groups",
                                                               "--total", ring)
    findings = [row["title"] for row in table("advise", ring)]
    assert findings and page.each(".finding h3", "element.firstChild.textContent") == findings


def test_bars_by_routine_and_group_and_one_routine_across_ranks(page, planted):
    page.open(planted, view="profile")
    assert page.values("Profile", "Routine", "Time")["work"] == 42
    page.do("click", "td >> text=MPI_Recv")
    assert [column_of(page, "One routine across ranks", rank, 4)[1]["MPI_Recv"]
            for rank in (0, 3)] == ["13.5 s", "4.50 s"]
    page.do("click", "text=Inclusive")
    assert page.values("Profile", "Routine", "Time")["step"] == 120
    page.do("click", "[aria-label=By] >> text=Group")
    assert page.values("Profile", "Group", "Time")["USER"] == 120 + 1.5


def test_a_column_of_many_ranks_has_their_mean_and_their_highest(page, tmp_path):
    with serving(ring_job(size=192, on_a_host=16).write(tmp_path)) as server:
        page.open(server.address, view="profile", routine="work")
        assert column_of(page, "One routine across ranks", 1, 96) == (
            "Ranks 2-3", {"work": "13.5 s", "Highest rank": "15.0 s"})
        page.go(view="overview")
        assert "12, from node0 to node11" in page.text()


def test_any_counter_is_a_metric(page, toured, tour):
    page.open(toured, view="profile")
    page.do("selectOption", "select[aria-label=Metric]", "cpu_time")
    assert page.values("Profile", "Routine", "cpu_time") == by("name", "excl_cpu_time", "flat",
                                                               "--total", tour)


def test_the_activity_chart(page, planted):
    page.open(planted, view="activity")
    title, values = column_of(page, "Activity chart", 2, 4)
    assert (title, values["work"], values["MPI_Recv"]) == ("Rank 2", "12.0 s", "7.50 s")


def test_the_call_tree_folds_and_is_restricted_as_is_the_flame_graph(page, planted):
    page.open(planted, view="tree")
    work = only(page.table("Call tree"), Routine=".application => step => work")
    assert [work[key] for key in ("Inclusive", "Calls", "Min time", "Max time")] == [42, 12, 6, 15]
    page.do("click", "[aria-label='Calls of step']")
    page.do("reload")
    assert "work" not in page.text()
    page.do("click", "[aria-label='Only step']")
    assert page.values("Call tree", "Routine", "Share") == {".application => step": 1}
    page.do("keyboard.press", "f")
    title, values = page.hover(*page.point("Flame graph", 0.1, 0.75))
    assert (title, values["Inclusive"]) == ("work", "42.0 s (35.0%)")


def test_messages_by_host_and_length_and_files(page, planted):
    page.open(planted, view="messages", sides="host", to=32)
    title, values = page.hover(*page.point("Communication matrix", 0.2, 0.9))
    assert (title, values["Bytes"].split()[0]) == ("From node1 to node0", "12,000")
    assert [column_of(page, "Messages by length", at, 3)[1]["Messages"] for at in range(3)] == [
        "3", "3", "6"]
    assert only(page.table("Files"), File="out.dat")["Calls"] == 3


def test_waits(page, planted, ring):
    page.open(planted, view="waits")
    assert page.values("Waits by pattern", "Pattern", "Time") == {"Late sender": 7.5,
                                                                  "All to all": 4.5}
    assert page.values("Who was waited for", "Rank", "Time") == {"3": 12}
    assert sum(row["Time"] for row in page.table("Critical path")) == pytest.approx(
        sum(row["time_s"] for row in table("critical", ring)))


def test_a_message_leads_to_its_source_line(page, toured, tour):
    message = table("messages", tour)[10]
    page.open(toured, view="timeline", rows="ranks", show="messages", ranks=message["src"],
              **{"from": message["send_s"], "to": message["recv_s"]})
    page.do("mouse.click", *page.spot(message["src"], message["send_s"] / 2 + message["recv_s"] / 2,
                                      0.75 if message["dst"] > message["src"] else 0.25))
    assert page.details()[0] == "Message"
    page.do("click", ".stack a")
    time, number, code = page.each(".listing .picked > :not(b)", "element.textContent")
    assert int(number) == line_of("browser/tour.c", "the halo") and "MPI_Sendrecv_replace" in code
    assert time.endswith("s")
    window = "--from", message["send_s"], "--to", message["recv_s"]
    site = only(table("mpi", "--sites", *window, tour), rank=message["src"],
                name="MPI_Sendrecv_replace")
    assert {"Place": f"tour.c:{number}", "Time": site["time_s"]} in page.table("Costliest places")


def test_a_click_on_the_heat_map_gives_what_was_live(page, toured, tour):
    first, *_, last = table("messages", tour)
    page.open(toured, view="memory", **{"from": first["recv_s"], "to": last["send_s"]})
    grid = {"Allocated in": "main", "Live": 24 << 20}
    assert only(page.table("Live at each rank's peak"), **grid)
    page.do("mouse.click", *page.point("Heat map", 0.5, 0.55))
    at = float(page.state()["at"])
    assert first["recv_s"] < at < last["send_s"]
    assert only(page.table(f"Live at {at} s"), **{**grid, "Live": 16 << 20})


def test_counters_events_and_the_heap_under_the_timeline(page, toured, tour):
    first, *_, last = table("messages", tour)
    page.open(toured, view="timeline", **{"from": first["recv_s"], "to": last["send_s"]})
    for plot in "name:cpu_time", "heap", "event:residual":
        page.do("selectOption", "select[aria-label=Plot]", plot)
    assert page.hover(*page.point("Heap", 0.6, 0.5))[1]["the program's"] == "24.0 MiB"
    assert page.hover(*page.point("cpu_time", 0.6, 0.5))[1]["cpu_time"].endswith(" s/s")
    assert page.each(".track canvas", "element.ariaLabel") == ["cpu_time", "Heap", "residual"]


def test_samples_bursts_and_the_folded_iteration(page, tmp_path):
    run = sampled_run(tmp_path)
    with serving(run) as server:
        page.open(server.address, view="samples")
        assert page.values("Functions", "Function", "Exclusive") == by(
            "function", "excl_s", "samples", "--total", run)
        assert page.hover(*page.point("Flame graph", 0.2, 0.9))[0] == "solve"
        page.go(view="structure")
        assert [row["Bursts"] for row in page.table("Clusters")] == [
            row["bursts"] for row in table("bursts", "--total", run)]
        page.go(view="folding")
        phases = page.values("Folded iteration", "Phase", "Duration")
        assert phases == pytest.approx({"advect": 0.4e-3, "solve": 1e-3, "update": 0.6e-3}, rel=0.1)
        assert list(page.hover(*page.point("Folded iteration", 0.5, 0.5))[1]) == ["solve"]


def test_the_scatter_plot_shows_bursts_that_counted_nothing(page, tmp_path):
    def step(script, number):
        for phase in Phase(frames("solve"), 4, 1e9), Phase(frames("copy"), 1, 0):
            script.run(phase)
            script.call("MPI_Allreduce")

    run = sampled_run(tmp_path, step, count=100)
    assert {row["y"] for row in where(table("bursts", "--by", "density", run), cluster=2)} == {0}
    with serving(run) as server:
        page.open(server.address, view="structure")
        assert page.each("canvas[aria-label='Clusters of bursts']", HAS_BLUE_AND_ORANGE) == [
            [True, True]]


def test_two_ranks_two_runs_and_a_prediction(page, ring, tmp_path):
    with serving(ring, ring_job(work=3).write(tmp_path, name="slower.prof")) as server:
        page.open(server.address, view="compare")
        assert page.values("Changes", "Routine", "Change")["work"] == 3
        assert page.each("canvas[aria-label=Timeline]", "1") == [1, 1]
        page.do("click", "[aria-label=Compare] >> text=Ranks")
        assert page.values("Changes", "Routine", "Change")["work"] == 9
        page.do("click", "[aria-label=Compare] >> text=Prediction")
        page.do("fill", "input[name=cpu-speed]", "2")
        page.do("keyboard.press", "Enter")
        predicted = only(table("predict", "--cpu-speed", 2, ring))["predicted_s"]
        assert page.values("Prediction", "Run", "Time") == {"Measured": 30, "Predicted": predicted}
    pprof("predict", "--cpu-speed", 0.5, "-o", tmp_path / "predicted", ring)
    with serving(ring, tmp_path / "predicted") as server:
        page.open(server.address, view="compare")
        assert page.values("Changes", "Routine", "Relative")["work"] == pytest.approx(1)
        page.drag("Timeline", 0.8, 0.9)
        assert page.window()[0] > 33, "the longer run can be zoomed past the end of the other"


def test_a_view_without_data_names_the_flag(page, tmp_path):
    write_files(tmp_path, {f"profile.{rank}.0.0": as_text(rows_of(sample_tree(rank)))
                           for rank in range(2)})
    flags = {"timeline": "--trace", "waits": "--trace", "structure": "--trace", "memory": "--heap",
             "samples": "--sample", "folding": "--sample", "source": "-g", "live": "--monitor",
             "messages": "--files"}
    with serving(tmp_path) as server:
        page.open(server.address, view="profile")
        assert page.values("Profile", "Routine", "Time")["compute"] == pytest.approx(0.009)
        for view in page.views():
            page.go(view=view)
            assert view not in flags or flags[view] in page.text(".empty code"), view


def test_markup_in_names_stays_text(page, tmp_path):
    run = markup_job().write(tmp_path, name="<script>", command=MARKUP, program=MARKUP)
    pprof("export", "--to", "html", "--from", 1, "-o", tmp_path / "run.html", run)
    with serving(run) as server:
        for address in server.address, (tmp_path / "run.html").as_uri():
            page.open(address)
            showing = []
            for view in page.views():
                page.go(view=view, plots=f"event:{MARKUP}", file=MARKUP, to=9)
                assert page.each("body > div :is(script, img)", "1") == []
                showing += [view] * (MARKUP in page.text())
            assert {"overview", "timeline", "profile", "tree", "messages"} <= set(showing)
            page.go(view="timeline")
            assert page.hover(*page.spot(page.rows()[0], 3))[0] == MARKUP


def test_nonsense_in_the_address_breaks_no_view(page, toured):
    names = ("from to ranks rows flipped page focus plots show only routine metric root depth "
             "folds line at holder a b rank tag bytes latency").split()
    page.open(toured)
    for at, view in enumerate(page.views()):
        page.go(view=view, **dict.fromkeys(names, ["-1e999", "9", "%"][at % 3]))
        assert "This view failed" not in page.text()


def test_a_running_job(page, tmp_path):
    command, env = mpi_job(first_mpi(), 2, "hang")
    env = {**env, "PROFMPI_DIR": tmp_path / "runs", "PROFMPI_LIVE_DIR": tmp_path}
    with started(*command, env=env, ready=2), serving(runs_in(tmp_path / "runs")[0]) as server:
        page.open(server.address, view="live")
        wait_until(lambda: sorted(
            (row["Ranks"], row["Where"].split(" at ")[0].split(" => ")[-1])
            for row in page.table("Where the ranks are")) == [("0", "MPI_Barrier"),
                                                              ("1", "MPI_Recv")])
        assert page.pairs(".figures")["Ranks running"] == "2 of 2"


def test_a_job_is_followed_to_its_end(page, tmp_path):
    def calls():
        return sum(row["Calls"] for row in page.table("Profile"))
    env = {"PROFMPI_DIR": tmp_path / "runs", "PROFMPI_LIVE_DIR": tmp_path, "PROFMPI_TRACE": 1}
    with started(victim(), "finish_on_input", env=env) as job, serving(tmp_path / "runs") as server:
        page.open(server.address, view="profile")
        so_far = calls()
        page.go(view="live")
        assert page.pairs(".figures")["Ranks running"] == "1 of 1"
        job.communicate()
        wait_until(lambda: page.pairs(".figures")["Ranks running"] == "0 of 1")
        page.go(view="profile")
        page.do("click", "text=refresh")
        assert so_far < calls() == sum(row["calls"] for row in table("flat", tmp_path / "runs"))
        assert "refresh" not in page.text("header")
        page.go(view="timeline")
        assert page.rows() == ["0"]
