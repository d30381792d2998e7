import random

import pytest

from support.planted import ABORTED, Timer, write_run
from support.sample_run import hybrid_rank

SIZE = 41


def uneven_rank(number, rng):
    """Ranks differ in their clocks, times, names, counters and endings."""
    rank = hybrid_rank(number, SIZE)
    rank.ticks_per_second = rng.randrange(2 * 10**9, 3 * 10**9)
    rank.tree.seconds += 1 + rng.random()
    for name in rng.sample(["größe 解", "=1+1", "a,b", "tidy", f"only {number}"], 3):
        rank.tree.children.insert(0, Timer(name, rng.random() / 4, counts=(1, 2, 3), calls=10**6))
    if number > 20:
        rank.counters = {"late": 0, "PAPI_TOT_CYC": 0, "PAPI_TOT_INS": 0}
    if number < 9:
        rank.io = []
    if number in (17, 33):
        rank.status, rank.code, rank.notes = ABORTED, 3, ["something was dropped"]
    return rank


@pytest.fixture(scope="session")
def uneven(tmp_path_factory):
    """Rank 5 is missing, and rank 12, which ends a block, is damaged."""
    rng = random.Random(5)
    ranks = [uneven_rank(number, rng) if number != 5 else None for number in range(SIZE)]
    folder = write_run(tmp_path_factory.mktemp("uneven"), ranks)
    with open(folder / "profile.pmpi", "r+b") as file:
        file.seek(11 * 4096 + 200)
        file.write(b"\xff")
    return folder
