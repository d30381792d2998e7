"""The timeline in Chromium, on the planted times of ring_job()."""
import pytest

from support.viewed_jobs import ring_job
from support.viewer import serving

FIRST_STEP = {"view": "timeline", "from": 2, "to": 12}


@pytest.fixture(scope="module")
def address(page, ring):
    with serving(ring) as server:
        yield server.address


def test_rows_have_the_colours_of_the_legend(page, address):
    page.open(address, **FIRST_STEP, show="none")
    assert page.rows() == ["0", "1.0", "1.1", "2", "3"]
    spots = [("0", 3.9, "work", "USER"), ("0", 4.1, "MPI_Send", "MPI"), ("3", 6.9, "work", "USER"),
             ("2", 8.5, "MPI_Recv", "MPI"), ("3", 10.1, "step", "USER"),
             ("3", 10.4, "MPI_Allreduce", "MPI"), ("1.1", 3.9, "assist", "USER")]
    for colouring, at in ("Routine", 2), ("Group", 3):
        page.do("click", f"[aria-label=Colour] >> text={colouring}")
        legend = page.legend()
        assert len(set(legend.values())) == len(legend)
        assert [page.colour_at(*page.spot(*spot[:2], 0.1)) for spot in spots] == [
            legend[spot[at]] for spot in spots]
    assert page.colour_at(*page.spot("1.1", 6)) not in legend.values()


def test_a_host_shows_the_share_of_its_ranks_in_mpi(page, address):
    page.open(address, **FIRST_STEP, rows="hosts", show="none")
    title, values = page.hover(*page.spot("h1", 6.25))
    assert (title, values["Row"], values["In MPI"]) == ("work and MPI_Send", "node1", "about 50.0%")
    page.do("click", "[aria-label='Host node0']")
    page.do("click", "[aria-label='Threads of rank 1']")
    assert page.rows() == ["0", "1.0", "1.1", "h1"]


def test_a_click_on_a_call_gives_its_stack_and_zooms_to_it(page, address):
    page.open(address, **FIRST_STEP, show="none")
    page.do("mouse.click", *page.spot("2", 8))
    assert page.details()[0] == "MPI_Recv"
    assert page.each(".stack li", "element.innerText.split('\\n').slice(0, 2)") == [
        ["MPI_Recv", "2.50 s"], ["step", "10.0 s"], [".application", "33.0 s"]]
    page.do("click", ".stack li button")
    assert page.window() == (6.25, 9.25)


@pytest.mark.parametrize("layer, line, title, values", [
    ("messages", [("2", 6), ("3", 9)], "Message",
     {"From": "rank 2", "To": "rank 3", "Length": "3,000 bytes", "Under way": "3.00 s"}),
    ("collectives", [("2", 10), ("3", 10.25)], "MPI_Allreduce",
     {"Ranks": "4", "Last in": "rank 3, 750 ms later", "Sent": "32 B"}),
    ("transfers", [("0", 11, 0.8), ("0", 12, 0.8)], "MPI_File_write",
     {"File": "out.dat", "Offset": "2,000", "Length": "4,096 bytes"}),
    ("forks", [("1.0", 2.25), ("1.1", 2.5)], "Thread fork", {"To": "thread 1.1"}),
    ("forks", [("1.1", 4), ("1.0", 4.25)], "Thread join", {"Delay": "250 ms"}),
    ("waits", [("0", 4.5, 0.2), ("0", 7, 0.2)], "Wait: late sender",
     {"For": "rank 3", "Duration": "2.50 s"}),
    ("path", [("3", 3, 0.85), ("3", 6, 0.85)], "Critical path", {"On": "rank 3"}),
], ids=lambda value: value if isinstance(value, str) else "")
def test_what_lies_over_the_rows(page, address, layer, line, title, values):
    page.open(address, **FIRST_STEP, show=layer)
    page.click_line(*(page.spot(*end) for end in line))
    found, shown = page.details()
    assert (found, {key: shown[key] for key in values}) == (title, values)


def test_filters_for_messages_ranks_and_routines(page, address):
    def title_on_the_message_from_2():
        ends = page.spot("2", 6), page.spot("3", 9)
        return page.hover(*(0.7 * a + 0.3 * b for a, b in zip(*ends)))[0]

    def enter(name, text):
        page.do("fill", f"input[name={name}]", text)
        page.do("keyboard.press", "Enter")
    page.open(address, **FIRST_STEP, show="messages")
    for name, hiding, passing in [("tag", "1", "2"), ("bytes", "3001", "3000"),
                                  ("comm", "x", "world")]:
        enter(name, hiding)
        assert title_on_the_message_from_2() == "MPI_Recv"
        enter(name, passing)
        assert title_on_the_message_from_2() == "Message"
    enter("ranks", "0,2-3")
    assert page.rows() == ["0", "2", "3"]
    assert page.values("Exclusive time", "Routine", "Time")["work"] == 2 + 4 + 5
    enter("match", "send")
    assert list(page.legend()) == ["MPI_Send"]
    assert page.colour_at(*page.spot("0", 4.25, 0.1)) == page.legend()["MPI_Send"]
    assert page.colour_at(*page.spot("0", 3, 0.1)) == page.colour_at(*page.spot("0", 8, 0.1))


def test_call_depth_and_plots_share_the_axis(page, address):
    page.open(address, **FIRST_STEP)
    page.do("click", ".row-labels li[data-row='3'] .name")
    assert [page.hover(*page.point("Call depth", 0.6, down))[0] for down in (0.1, 0.35, 0.6)] == [
        ".application", "step", "MPI_Recv"]
    page.do("selectOption", "select[aria-label=Plot]", "messages")
    height = page.point("In flight", 0, 0.5)[1]
    assert [page.hover(page.spot("0", time)[0], height)[1] for time in (4.5, 6.5, 8, 10)] == [
        {"In flight": count} for count in "1340"]


def test_keys_the_thumbnail_and_the_back_button(page, address):
    page.open(address, **FIRST_STEP)
    for key, window in [("+", (4.5, 9.5)), ("ArrowRight", (5.75, 10.75)), ("-", (3.25, 13.25)),
                        ("0", (0, 33))]:
        page.do("keyboard.press", key)
        assert page.window() == window
    page.drag("The whole run", 1 / 3, 2 / 3)
    assert page.window() == pytest.approx((11, 22), abs=0.05)
    page.do("goBack")
    assert page.window() == (0, 33)
    for key, view in zip(page.each("nav kbd", "element.textContent"), page.views()):
        page.do("keyboard.press", key)
        assert page.state()["view"] == view


def test_the_address_brings_back_the_picture(page, address):
    def picture():
        return page.rows(), page.each("main canvas", "element.toDataURL()")
    page.open(address, view="timeline", rows="hosts")
    light = picture()
    page.drag("Timeline", 0.1, 0.5)
    page.do("click", "[aria-label='Host node1']")
    page.do("click", "button.layer >> text=Waits")
    page.do("keyboard.press", "d")
    before = picture()
    page.do("reload")
    assert picture() == before != light
    assert page.call("evaluate", "document.documentElement.dataset.theme") == "dark"


def test_loading_can_be_cancelled_and_tried_again(page, address):
    page.open(address)
    page.call("evaluate", """window.realFetch = fetch, window.fetch = (_, {signal}) =>
        new Promise((_, refuse) => signal.addEventListener("abort", refuse)), null""")
    page.call("keyboard.press", "p")
    page.do("click", "button.busy")
    assert "Loading was cancelled" in page.text()
    page.call("evaluate", "window.fetch = realFetch, null")
    page.do("click", "text=Load again")
    assert page.each("canvas[aria-label^='One routine']", "1") == [1]


def test_many_ranks_start_as_hosts_and_the_interesting_can_be_picked(page, tmp_path):
    with serving(ring_job(size=80, on_a_host=16).write(tmp_path)) as server:
        page.open(server.address, **FIRST_STEP)
        assert page.rows() == [f"h{number}" for number in range(5)]
        page.do("click", "[aria-label=Rows] >> text=Ranks")
        page.do("click", "text=Next")
        assert page.rows() == [str(rank) for rank in range(64, 80)]

        def picked(interest):
            page.do("selectOption", "select[aria-label=Only]", interest)
            return list(map(int, page.rows()))
        assert picked("volume") == list(range(72, 80))
        assert [rank % 4 for rank in picked("wait")] == [0] * 8
        assert sorted(rank % 4 for rank in picked("imbalance")) == [0] * 4 + [3] * 4
        picked("routine")
        page.do("selectOption", "select[aria-label=Routine]", "work")
        assert [int(rank) % 4 for rank in page.rows()] == [3] * 8
