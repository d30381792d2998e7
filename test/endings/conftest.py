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
def env(runs, live, tmp_path):
    # Open MPI leaves its own files behind when it is killed.
    return {"PROFMPI_DIR": runs, "PROFMPI_LIVE_DIR": live,
            "OMPI_MCA_btl_vader_backing_directory": tmp_path,
            "OMPI_MCA_orte_tmpdir_base": tmp_path}
