"""`export --to html`: one file, opened from the disk."""
import pytest

from support.commands import pprof, table
from support.viewer import serving


def exported(folder, *words):
    pprof("export", "--to", "html", "-o", folder / "run.html", *words)
    return (folder / "run.html").as_uri()


def test_it_has_the_tables_of_the_server_and_loads_nothing(page, tour, tmp_path):
    def tables(address):
        page.open(address)
        found = {}
        for view in page.views():
            page.go(view=view)
            assert "does not hold this" not in page.text(), view
            found[view] = page.each("main td.number", "Number(element.dataset.value)")
        return found
    address = exported(tmp_path, "--sources", tour)
    assert [file.name for file in tmp_path.iterdir()] == ["run.html"]
    page.call("requests")
    stored = tables(address)
    assert set(page.call("requests")) == {address}
    with serving(tour) as server:
        served = tables(server.address)
    assert all(url.startswith(f"http://127.0.0.1:{server.port}/") for url in page.call("requests"))
    assert stored["profile"] and {**stored, "compare": []} == {**served, "compare": []}


def test_its_timeline_zooms_and_its_messages_can_be_clicked(page, ring, tmp_path):
    page.open(exported(tmp_path, ring), view="timeline")
    page.drag("Timeline", 2 / 33, 12 / 33)
    assert [float(page.state()[key]) for key in ("from", "to")] == pytest.approx([2, 12], abs=0.1)
    page.go(view="timeline", **{"from": 2, "to": 12})
    assert page.hover(*page.spot("3", 6.5, 0.9))[0] == "work"
    page.click_line(page.spot("2", 6), page.spot("3", 9), 0.3)
    assert page.details()[1]["Length"] == "3,000 bytes"


def test_a_window_and_some_ranks(page, ring, tmp_path):
    selection = "--from", 4, "--to", 15, "--ranks", "2-3"
    page.open(exported(tmp_path, *selection, ring), view="timeline")
    assert (page.window(), page.rows()) == ((4, 15), ["2", "3"])
    assert page.values("Exclusive time", "Routine", "Time") == {
        row["name"]: row["excl_s"] for row in table("flat", "--total", *selection, ring)}


def test_source_code_is_included_only_on_request(page, tour, tmp_path):
    page.open(exported(tmp_path, tour), view="source")
    assert "--sources" in page.text() and "STEPS_TO_A" not in (tmp_path / "run.html").read_text()
    page.open(exported(tmp_path, "--force", "--sources", tour), view="source")
    assert "STEPS_TO_A_CHECKPOINT" in page.text(".listing")
