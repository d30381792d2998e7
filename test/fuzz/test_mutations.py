"""Feeds each fuzz target seeded mutations of its sound inputs, under ASan and UBSan."""
import os
import platform

import pytest

from support.build import BUILD, has
from support.commands import run
from support.fuzz_seeds import TARGETS, write_seeds

NEEDS = {"line_program": "LIBDWARF", "tau_xml": "EXPAT"}
MUTATIONS = int(os.environ.get("PROF_TEST_FUZZ_MUTATIONS", 1000))


@pytest.mark.parametrize("target", sorted(source.stem for source in TARGETS.glob("*.c")))
def test_mutations(target, tmp_path):
    if target in NEEDS and not has(NEEDS[target]):
        pytest.skip(f"this build lacks {NEEDS[target].lower()}")
    seeds = write_seeds(target, tmp_path / "seeds")
    # Older sanitizer runtimes fail at random under the address randomisation of newer kernels.
    fixed_addresses = ["setarch", platform.machine(), "-R"]
    if run(*fixed_addresses, "true", status=None).returncode:
        fixed_addresses = []
    result = run(*fixed_addresses, BUILD / "unit/asan/mutate" / target, 1, MUTATIONS, *seeds,
                 cwd=tmp_path, env={"TMPDIR": tmp_path})
    assert result.stdout == f"tried {len(seeds) + MUTATIONS} inputs\n"
