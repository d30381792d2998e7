"""Files that other tools wrote, which are not part of the project."""
import os
from pathlib import Path

import pytest

from support.build import SOURCE


def outside_data(name):
    """The folder of that name in PROF_TEST_DATA, or in ../shared/data. Skips the test if absent."""
    folder = Path(os.environ.get("PROF_TEST_DATA", SOURCE.parent / "shared/data")) / name
    if not folder.is_dir():
        pytest.skip(f"needs files of other tools in {folder}; PROF_TEST_DATA names their folder")
    return folder
