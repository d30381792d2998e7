import pytest

from support.mpi import PROFMPI, first_mpi, runs_in
from support.viewer import HAS_BROWSER, browsing
from support.viewed_jobs import ring_job


@pytest.fixture(scope="module")
def page():
    if not HAS_BROWSER:
        pytest.skip("needs the viewer, Node and chromium: run ./configure --install-deps")
    with browsing() as opened:
        yield opened


@pytest.fixture(scope="session")
def ring(tmp_path_factory):
    return ring_job().write(tmp_path_factory.mktemp("ring"))


@pytest.fixture(scope="session")
def tour(tmp_path_factory):
    """A real run of two ranks, with all that profrun can record."""
    folder, mpi = tmp_path_factory.mktemp("tour"), first_mpi()
    mpi.profrun(2, "--trace", "--heap", "--sample", "--threads", "--counters", "cpu_time",
                mpi.compile("browser/tour.c", *PROFMPI), 12, cwd=folder)
    return runs_in(folder)[0]
