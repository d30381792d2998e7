import pytest

from support.planted import write_run
from support.sample_run import sample_ranks


@pytest.fixture
def sample(tmp_path):
    """The folder of a planted run of four ranks."""
    return write_run(tmp_path, sample_ranks())
