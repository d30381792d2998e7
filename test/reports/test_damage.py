"""Runs that are empty, foreign, damaged or hostile."""
import os
import random

import pytest

from support.commands import pprof, table
from support.planted import FINALIZING, Rank, chunk, root, section, write_run
from support.sample_run import REPORTS, hybrid_rank, sample_rank


def assert_refused(path, message):
    result = pprof("flat", "--format", "csv", path, status=2)
    assert result.stdout == "" and result.stderr.count("\n") == 1
    assert message in result.stderr


def test_empty_folder_and_foreign_files(tmp_path):
    assert_refused(tmp_path, "no run in")
    (tmp_path / "notes.txt").write_text("hello")
    assert_refused(tmp_path / "notes.txt", "is not a profmpi run")
    (tmp_path / "profile.pmpi").write_text("hello" * 99)
    assert_refused(tmp_path, "is not a readable profmpi run")


def test_run_with_no_profile_yet(tmp_path):
    assert_refused(write_run(tmp_path, [None, None]), "still running, or was killed")


def test_newer_format(sample):
    (sample / "profile.pmpi").write_bytes(chunk(2, b"new", rank=0, version=2))
    assert_refused(sample, "format version 2")


def test_unknown_chunks_and_sections_are_skipped(sample):
    payload = sample_rank(0).payload(4) + section(99, b"later")
    (sample / "more.pmpi").write_bytes(chunk(77, b"later") + chunk(2, payload, 0, sequence=2))
    assert pprof("nodes", "--strict", sample).stderr == ""


def change(path, edit):
    content = bytearray(path.read_bytes())
    edit(content)
    path.write_bytes(content)


@pytest.mark.parametrize("edit, ranks, loss", [
    (lambda content: content.__setitem__(4096 + 100, 0xEE), [0, 2, 3], "rank 1 is damaged"),
    (lambda content: content.__setitem__(4096 + 20, 0), [0, 2, 3], "damaged bytes at offset 4096"),
    (lambda content: content.__delitem__(slice(8192 + 100, None)), [0, 1], "rank 2 is cut short"),
])
def test_intact_ranks_survive(sample, edit, ranks, loss):
    change(sample / "profile.pmpi", edit)
    assert [row["rank"] for row in table("nodes", sample)] == ranks
    result = pprof("nodes", "--strict", sample, status=1)
    assert "complete" in result.stdout
    assert "profile.pmpi" in result.stderr and loss in result.stderr and "missing" in result.stderr


def test_falls_back_on_the_earlier_profile(tmp_path):
    run = write_run(tmp_path, [Rank(root(1), status=FINALIZING)])
    later = chunk(2, Rank(root(2)).payload(1), 0, sequence=2)
    (run / "rank-0.pmpi").write_bytes(later)
    assert table("nodes", "--strict", run)[0]["wall_s"] == 2
    (run / "rank-0.pmpi").write_bytes(later[:-16])
    row, = table("nodes", run)
    assert (row["wall_s"], row["status"]) == (1, "in MPI_Finalize")
    assert "rank-0.pmpi" in pprof("--strict", run, status=1).stderr


def test_missing_ranks(tmp_path):
    rank = Rank(root(1))
    run = write_run(tmp_path, [None, rank, None, None, rank, None])
    assert "ranks 0,2-3,5 (of 6)" in pprof("--strict", run, status=1).stderr
    assert pprof("--strict", run, 1, 4).stderr == ""
    assert "rank 2" in pprof(run, 2, status=2).stderr


def test_lost_description_and_odd_files(sample):
    (sample / "run.pmpi").unlink()
    assert "run.pmpi is missing" in pprof("info", "--strict", sample, status=1).stderr
    os.mkfifo(sample / "pipe.pmpi")
    assert "not a plain file" in pprof("nodes", sample).stderr


def mutate(content, generator):
    content = bytearray(content)
    for _ in range(generator.choice([1, 1, 2, 5])):
        at = generator.randrange(len(content))
        byte = bytes([generator.randrange(256)])
        content[at:at + 1] = generator.choice([byte, byte, b"\0", b"\1", b"", b"\xff" * 9 + b"\1"])
    return bytes(content)


@pytest.mark.parametrize("seed", range(int(os.environ.get("PROF_TEST_MUTATIONS", 12))))
def test_mutations_never_crash(tmp_path, seed):
    """Most changes get a matching checksum, so that they reach the decoder and the reports."""
    generator = random.Random(seed)
    run = write_run(tmp_path, [None] * 60)
    chunks = [chunk(2, mutate(hybrid_rank(rank, 60).payload(60), generator), rank)
              for rank in range(60)]
    content = bytearray(b"".join(chunks))
    for _ in range(8):
        content[generator.randrange(len(content))] ^= 1 << generator.randrange(8)
    (run / "profile.pmpi").write_bytes(content)
    for report in REPORTS:
        pprof(*report, run, "--format", generator.choice(["text", "csv", "json"]),
              env={"COLUMNS": generator.choice([0, 1, 80])}, timeout=20)
