"""Files that several processes append to, of which some were killed while they wrote."""
import pytest

from support.commands import pprof, table
from support.planted import Rank, chunk, root, write_run

FILLER = 5


def profile(rank, seconds, sequence=1):
    return chunk(2, Rank(root(seconds)).payload(3), rank, sequence)


def walls(run, *options):
    return {row["rank"]: row["wall_s"] for row in table("nodes", run, *options)}


@pytest.fixture
def run(tmp_path):
    return write_run(tmp_path, [None] * 3)


@pytest.mark.parametrize("cut", [64, 65, 72, 99, 128])
def test_others_survive_and_the_loss_is_named(run, cut):
    (run / "host.pmpi").write_bytes(
        profile(0, 1) + profile(0, 2, sequence=2)[:cut] + profile(1, 3) + profile(2, 4))
    assert walls(run) == {0: 1, 1: 3, 2: 4}
    warning, = pprof("nodes", "--strict", run, status=1).stderr.splitlines()
    assert "host.pmpi: a profile of rank 0 is cut short; using an earlier one" in warning


@pytest.mark.parametrize("cut", [3, 8, 12, 63])
def test_cut_header(run, cut):
    (run / "host.pmpi").write_bytes(
        profile(0, 2)[:cut] + profile(0, 1) + profile(1, 3) + profile(2, 4))
    assert walls(run) == {0: 1, 1: 3, 2: 4}
    assert f"host.pmpi: skipped {cut} damaged bytes at offset 0" in pprof(run).stderr


@pytest.mark.parametrize("sequence", [1, 2])
def test_superseded_damage_is_no_loss(run, sequence):
    flipped = bytearray(profile(1, 9))
    flipped[80] ^= 1
    (run / "host.pmpi").write_bytes(profile(0, 9)[:101] + flipped + profile(2, 4)
                                    + profile(0, 2, sequence) + profile(1, 3, sequence=2))
    assert walls(run, "--strict") == {0: 2, 1: 3, 2: 4}


@pytest.mark.parametrize("cut", [None, 65, 72, 190])
def test_fillers_are_passed_over(run, cut):
    filler = chunk(FILLER, bytes(240))[:64] + b"left over!" * 24
    (run / "host.pmpi").write_bytes(
        profile(0, 1) + filler[:cut] + profile(1, 3) + profile(2, 4) + filler[:cut])
    assert walls(run, "--strict") == {0: 1, 1: 3, 2: 4}


def test_a_filler_hides_what_it_covers(run):
    half_written = b"x" * 8 + profile(0, 9, sequence=2)[:-40] + bytes(400)
    filler = chunk(FILLER, bytes(len(half_written)))[:64] + half_written
    (run / "host.pmpi").write_bytes(profile(0, 1) + filler + profile(1, 3) + profile(2, 4))
    assert walls(run, "--strict") == {0: 1, 1: 3, 2: 4}


def test_a_long_stream_chunk_that_is_cut(run):
    stream = chunk(99, b"x" * 100_000, rank=0)
    (run / "host.pmpi").write_bytes(
        profile(0, 1) + stream[:70_001] + profile(1, 3) + stream + profile(2, 4))
    assert walls(run, "--strict") == {0: 1, 1: 3, 2: 4}
