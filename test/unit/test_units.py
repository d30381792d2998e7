"""Runs each cmocka program in this folder, plain and under the sanitizers."""
import platform
from pathlib import Path

import pytest

from support.build import BUILD
from support.commands import run

PROGRAMS = sorted(source.stem for source in Path(__file__).parent.glob("*.c"))


@pytest.mark.parametrize("variant", ["plain", "asan", "tsan"])
@pytest.mark.parametrize("program", PROGRAMS)
def test_unit(program, variant, tmp_path):
    # Older sanitizer runtimes fail at random under the address randomisation of newer kernels.
    fixed_addresses = ["setarch", platform.machine(), "-R"]
    if run(*fixed_addresses, "true", status=None).returncode:
        fixed_addresses = []
    result = run(*fixed_addresses, BUILD / "unit" / variant / "bin" / program, cwd=tmp_path)
    assert "[  PASSED  ]" in result.stderr
