"""pprof timeline."""
import json

import pytest

from support.commands import pprof, table, where
from support.planted_trace import Job


def strips(text):
    cut = (line.split("|") for line in text.splitlines()[2:])
    return {parts[0].strip(): parts[1] for parts in cut if len(parts) == 3}


def test_a_letter_for_each_timer(sample):
    text = pprof("timeline", sample, "--columns", 33).stdout
    assert strips(text) == {"0": "II" + "wwwwwwSsAA" * 3 + "N", "1": "II" + "RwwwWWWFFA" * 3 + "N"}
    for words in ("w work", "W MPI_Wait", "s step", "12.000000 s, rank 0: step 1"):
        assert words in text
    assert "marks    ^         ^         ^" in text


def test_groups_and_shades(sample):
    def first_row(show):
        return strips(pprof("timeline", sample, "--from", 2, "--to", 12, "--columns", 10, "--show",
                            show, env={"LC_ALL": "C"}).stdout)["0"]

    assert (first_row("groups"), first_row("mpi")) == ("uuuuuuMuMM", "......#.##")


def test_a_window_as_data(sample):
    words = ["timeline", sample, "--from", 5, "--to", 13, "--columns", 2]
    assert [[row[column] for column in ("from_s", "to_s", "name", "share", "mpi_share", "marks")]
            for row in where(table(*words), rank=0)] == [[5, 9, "work", 0.75, 0.25, 0],
                                                         [9, 13, "MPI_Allreduce", 0.5, 0.5, 1]]
    assert "MPI_Wait" in json.dumps(json.loads(pprof(*words, "--format", "json").stdout))


def test_threads_gaps_flushes_and_odd_names(tmp_path):
    job = Job(1)
    [main], worker = job.threads, job.processes[0].new_thread()
    with main.call("\x1b[2Jzap", 0, 10):
        main.flush(2, 2)
        main.mark("a\nb", 5)
    worker.begin(3)
    worker.switch(False, 5)
    worker.switch(True, 7)
    worker.end(9)
    folder = job.write(tmp_path)
    text = pprof("timeline", folder, "--columns", 10).stdout
    assert strips(text) == {"0.0": "jj!!jjjjjj", "0.1": "   ..  .. "}
    assert "\x1b" not in text and "a\nb" not in text and "! writing the trace" in text
    assert list(strips(pprof("timeline", folder, "--by", "rank").stdout)) == ["0"]


@pytest.mark.parametrize("width", [40, 80, 133])
def test_many_ranks_share_rows_and_fit_the_terminal(large, width):
    text = pprof("timeline", large[0], env={"COLUMNS": width}).stdout
    assert list(strips(text)) == [f"{rank}-{rank + 1}" for rank in range(0, 40, 2)]
    assert max(map(len, text.splitlines())) == width


def test_thumbnails_are_close_to_the_events(large):
    words = ["timeline", large[0], "--columns", 30]
    assert "thumbnails" in pprof(*words).stderr
    rough, exact = table(*words), table(*words, "--from", 0)
    assert len(rough) == len(exact) == 40 * 30
    for estimate, truth in zip(rough, exact):
        for column in ("mpi_share", "traced_share", "share"):
            assert estimate[column] == pytest.approx(truth[column], abs=0.06)
        assert estimate["name"] == truth["name"] or truth["share"] < 0.5
