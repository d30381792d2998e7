import pytest


@pytest.fixture
def live(tmp_path):
    """A folder that stands for the host's own storage."""
    (tmp_path / "live").mkdir()
    return tmp_path / "live"


@pytest.fixture
def runs(tmp_path):
    return tmp_path / "runs"


@pytest.fixture
def env(runs, live):
    return {"PROFMPI_DIR": runs, "PROFMPI_LIVE_DIR": live}
