import pytest

from support.large_trace import generate_trace
from support.sample_trace import sample_job


@pytest.fixture
def sample(tmp_path):
    return sample_job().write(tmp_path, frame_size=40)


@pytest.fixture(scope="session")
def large(tmp_path_factory):
    """A folder and its totals. It has too many events for an exact overview."""
    folder = tmp_path_factory.mktemp("large") / "run"
    return folder, generate_trace(folder, 40, 3e6)
