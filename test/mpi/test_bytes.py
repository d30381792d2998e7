import pytest

from support.commands import only, table, where
from support.expected import (assert_bytes_as_stated, assert_messages_as_stated,
                              assert_sent_equals_received)
from support.mpi import MPIS, each_mpi, messages


def run_case(mpi, folder, source, case, ranks=2, flags=(), env=None):
    result = mpi.profrun(ranks, mpi.compile(source, *flags), case, cwd=folder, env=env)
    assert messages(result) == []
    assert_bytes_as_stated(folder)
    assert_messages_as_stated(folder)


@each_mpi
@pytest.mark.parametrize("case", ["blocking", "nothing_moves", "derived_types", "over_2_gib",
                                  "every_completion", "persistent", "probes_and_peeks"])
def test_point_to_point(mpi, tmp_path, case):
    run_case(mpi, tmp_path, "mpi/point_to_point.c", case)
    assert_sent_equals_received(tmp_path)


@each_mpi
@pytest.mark.parametrize("case", ["every_completion", "persistent", "probes_and_peeks"])
def test_requests_with_thread_multiple(mpi, tmp_path, case):
    run_case(mpi, tmp_path, "mpi/point_to_point.c", case, env={"TEST_THREAD_MULTIPLE": 1})


@each_mpi
def test_errors_keep_their_code_and_move_nothing(mpi, tmp_path):
    run_case(mpi, tmp_path, "mpi/point_to_point.c", "errors")
    assert only(table("mpi", tmp_path), rank=1, name="MPI_Send")["calls"] == 3


@pytest.mark.parametrize("mpi, case", [
    pytest.param(mpi, case, id=f"{case}-{mpi.name}") for mpi in MPIS
    for case, routine in [("large_count", "MPI_Send_c"), ("partitioned", "MPI_Psend_init"),
                          ("exchange", "MPI_Isendrecv")] if mpi.has(routine)])
def test_mpi_4_point_to_point(mpi, tmp_path, case):
    program = mpi.compile("mpi/point_to_point.c", f"-DWITH_{case.upper()}")
    result = mpi.profrun(2, program, case, cwd=tmp_path)
    assert len(messages(result)) == (case == "exchange" and not mpi.is_open_mpi)
    assert_bytes_as_stated(tmp_path)
    assert_messages_as_stated(tmp_path)
    assert_sent_equals_received(tmp_path)


@each_mpi
@pytest.mark.parametrize("case", ["plain", "ignored_arguments", "intercommunicator", "neighbours"])
def test_collectives_in_every_form(mpi, tmp_path, case):
    for form, routine in [("BLOCKING", "MPI_Bcast"), ("NONBLOCKING", "MPI_Ibcast"),
                          ("PERSISTENT", "MPI_Bcast_init"), ("LARGE", "MPI_Bcast_c")]:
        if mpi.has(routine):
            (tmp_path / form).mkdir()
            run_case(mpi, tmp_path / form, "mpi/collectives.c", case, 3, [f"-DFORM={form}"])


@each_mpi
def test_one_sided(mpi, tmp_path):
    run_case(mpi, tmp_path, "mpi/memory_and_files.c", "one_sided")


@each_mpi
def test_files(mpi, tmp_path):
    run_case(mpi, tmp_path, "mpi/memory_and_files.c", "files")
    rows = where(table("io", tmp_path), rank=1)
    assert {(row["file"], row["name"][9:]): (row["calls"], row["bytes"]) for row in rows} == {
        ("shared file", "open"): (1, 0), ("shared file", "write_at_all"): (1, 400),
        ("shared file", "read_at_all_begin"): (1, 0), ("shared file", "read_at_all_end"): (1, 40),
        ("shared file", "write_ordered"): (1, 24), ("shared file", "close"): (1, 0),
        ("own 1", "open"): (1, 0), ("own 1", "write"): (2, 80), ("own 1", "iwrite_at"): (1, 20),
        ("own 1", "iread_at"): (1, 24), ("own 1", "read_at"): (1, 40), ("own 1", "close"): (1, 0),
        ("absent", "open"): (1, 0)}
    calls = where(table("mpi", tmp_path), rank=1)
    assert sum(row["time_s"] for row in where(rows, name="MPI_File_open")) == pytest.approx(
        only(calls, name="MPI_File_open")["time_s"])
    # What MPI-IO calls for itself is not the program's.
    assert {row["name"] for row in calls if not row["name"].startswith("MPI_File_")} == {
        "MPI_Init_thread", "MPI_Comm_rank", "MPI_Comm_size", "MPI_Wait", "MPI_Finalize"}


@each_mpi
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_random_exchanges(mpi, tmp_path, seed):
    run_case(mpi, tmp_path, "mpi/random_exchange.c", "exchange", 2 + seed, env={"TEST_SEED": seed})
    assert_sent_equals_received(tmp_path)


@each_mpi
def test_endless_tags_stay_within_a_limit(mpi, tmp_path):
    result = mpi.profrun(2, mpi.compile("mpi/point_to_point.c"), "many_tags", cwd=tmp_path)
    [warning] = messages(result)
    assert "16384" in warning
    assert [(row["src"], row["dst"], row["messages"], row["bytes"])
            for row in table("comm", tmp_path)] == [(0, 0, 20000, 80000), (1, 1, 20000, 80000)]
