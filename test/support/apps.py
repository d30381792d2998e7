"""Real programs from Debian's packages, and their inputs."""
import glob
import shutil

import pytest

from support.build import SOURCE

INPUTS = SOURCE / "test/apps"
PYTHON = "/usr/bin/python3"


def installed(program, package):
    found = shutil.which(program) or next(iter(glob.glob(program)), None)
    if not found:
        pytest.skip(f"the package {package} is not installed")
    return found
