"""`pprof db`, read back through Python's own SQLite as well."""
import itertools
import json
import re
import shutil
import signal
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from support.build import PROFRUN, SOURCE, has
from support.commands import only, pprof, run, table
from support.compared_runs import plant, plant_heap, rank_of
from support.mpi import compile_serial
from support.outside import outside_data
from support.planted import NANOSECONDS, RUNNING, Mpi, Rank, Timer, chunk, pairs, root, write_run

FIXTURE = SOURCE / "test/fixtures/database-1/profmpi.db"
TABLES = ["runs", "facts", "timers", "counters", "heap"]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PPROF_DB", raising=False)
    if not has("SQLITE"):
        assert "libsqlite3-dev" in pprof("db", "add", plant(".", {}), status=2).stderr
        pytest.skip("pprof was built without SQLite")


def sql(statement, file="profmpi.db"):
    with closing(sqlite3.connect(file, isolation_level=None)) as connection:
        return connection.execute(statement).fetchall()


def column(name, *arguments):
    return [row[name] for row in table("db", *arguments)]


def detailed_rank(solve_s):
    send = Mpi("MPI_Send", 1, calls=3, sent=600, counts=(5, 10**9))
    tree = root(10, Timer("solve", solve_s, [send], calls=2, counts=(100, 2 * 10**9)),
                counts=(1, 0))
    return Rank(tree, counters={"PAPI_TOT_INS": 0, "cpu_time": NANOSECONDS},
                attributes={"metadata.mesh": "fine"})


def add_samples():
    """The stored database holds the same."""
    pprof("db", "add", plant("a", [detailed_rank(4), detailed_rank(8)], params={"n": 100}),
          plant_heap("b", [{1: 1000}, {1: 3000}]))


def check_samples():
    first, second = table("db", "list")
    assert (first["ranks"], first["wall_s"], first["mpi_s"], first["params"]) == (2, 10, 1, "n=100")
    assert (first["status"], first["heap_bytes"], second["heap_bytes"]) == ("complete", "", 3000)
    assert sql("SELECT * FROM timers WHERE name != '.application'") == [
        (1, "MPI_Send", "MPI", 6, 1, 1, 1, 1, 1, 1200, 0, 0),
        (1, "solve", "USER", 4, 5, 3, 7, 6, 8, 0, 0, 0)]
    assert sql("SELECT * FROM heap") == [(2, "[unknown]", "user", 2000, 3000)]
    assert column("id", "list", "--where", "mesh=fine") == [1]
    for name, options, values in [
            ("value_s", [], [10, 10]), ("value_s", ["solve"], [5, ""]),
            ("value_s", ["solve", "--inclusive"], [6, ""]),
            ("value_s", ["solve", "--metric", "cpu_time", "--inclusive"], [3, ""]),
            ("value_count", ["--metric", "PAPI_TOT_INS"], [106, ""]),
            ("value_count", ["MPI_Send", "--metric", "calls"], [3, ""]),
            ("value_bytes", ["--metric", "bytes"], [600, 0]),
            ("value_bytes", ["--metric", "heap"], ["", 3000]),
            ("value_bytes", ["[unknown]", "--metric", "heap"], ["", 2000])]:
        assert column(name, "trend", *options) == values


def test_what_is_stored():
    add_samples()
    check_samples()


def test_stored_file_of_version_1_is_read_and_added_to():
    shutil.copy(FIXTURE, ".")
    check_samples()
    assert column("id", "add", plant(".", {"solve": 1})) == [3]


def test_schema_is_that_of_version_1_and_is_documented():
    add_samples()
    text = (SOURCE / "docs/database.md").read_text()
    shutil.copy(FIXTURE, "old.db")
    for statement in "PRAGMA user_version", "PRAGMA application_id":
        assert sql(statement) == sql(statement, "old.db") and str(sql(statement)[0][0]) in text
    for name in TABLES:
        columns = sql(f"PRAGMA table_info({name})")
        assert columns == sql(f"PRAGMA table_info({name})", "old.db")
        line = re.search(rf"^\| `{name}` .*", text, re.MULTILINE)[0]
        assert all(f"`{row[1]}`" in line for row in columns)
    assert column("table", "query") == TABLES


@pytest.mark.parametrize("make, message", [
    (["CREATE TABLE runs (x)"], "not a database of profmpi's runs"),
    (["PRAGMA application_id = 7", "PRAGMA user_version = 1"], "not a database of profmpi's runs"),
    (["PRAGMA application_id = 1347244105", "PRAGMA user_version = 2"], "upgrade pprof"),
    (b"a letter, which is long enough to be mistaken for something else", "not a database"),
    (b"\n", "not a database")])
def test_foreign_and_newer_files_are_left_alone(tmp_path, make, message):
    file = tmp_path / "profmpi.db"
    if isinstance(make, bytes):
        file.write_bytes(make)
    else:
        for statement in make:
            sql(statement)
    before = file.read_bytes()
    for command in ["add", plant(".", {"a": 1})], ["list"], ["query", "SELECT 1"], ["remove", 1]:
        assert message in pprof("db", *command, status=2).stderr
    assert file.read_bytes() == before


def test_truncated_file_is_refused(tmp_path):
    (tmp_path / "profmpi.db").write_bytes(FIXTURE.read_bytes()[:9000])
    assert "malformed" in pprof("db", "list", status=2).stderr


def test_values_of_the_wrong_type_are_passed_over():
    shutil.copy(FIXTURE, ".")
    sql("UPDATE runs SET wall_s = 'soon', ranks = NULL, program = NULL, path = NULL WHERE id = 1")
    assert column("wall_s", "list", "--sort", "wall_s") == [10, ""]
    assert column("value_s", "trend") == ["", 10] and column("ranks", "scaling") == [2]


def test_choice_of_file(tmp_path):
    folder = plant("runs", {"a": 1})
    assert "pprof db add" in pprof("db", "list", status=2).stderr
    assert "No such file" in pprof("db", "add", folder, "--db", "no/where.db", status=2).stderr
    pprof("db", "add", "nothing/", status=2)
    assert not (tmp_path / "profmpi.db").exists()
    for name in "file:x?mode=memory", ":memory:":
        pprof("db", "add", folder, env={"PPROF_DB": name})
        assert (tmp_path / name).exists() and column("id", "list", "--db", name) == [1]


def test_a_real_run_is_added_once_wherever_it_lies(tmp_path):
    for _ in range(2):
        run(PROFRUN, "-o", "runs", "--param", "n=5", "true")
    assert column("result", "add", "runs") == ["added"] * 2
    shutil.copytree("runs", "copies")
    assert column("result", "add", "runs", "copies") == ["unchanged"] * 4
    shutil.move(column("path", "list")[0], "renamed")
    assert column("result", "add", "renamed") == ["moved"]
    assert column("path", "list", "--param", "n=5")[0] == str(tmp_path / "renamed")
    assert column("id", "list") == [1, 2]


def test_other_tools_runs_are_known_by_their_content():
    runs = [outside_data("tau") / "flat", outside_data("tau") / "cpi",
            outside_data("otf2") / "ping-pong"]
    assert column("result", "add", *runs, "--param", "n=7") == ["added"] * 3
    copies = [shutil.copytree(folder, f"copy{i}") for i, folder in enumerate(runs)]
    assert column("result", "add", *copies) == ["unchanged"] * 3
    assert column("params", "list") == ["n=7"] * 3


def test_a_growing_run_is_replaced_only_by_its_later_self():
    def moment(where, times, **fields):
        folder = write_run(where, [rank_of(times, **fields)])
        (folder / "run.pmpi").write_bytes(chunk(1, pairs({"name": "app.1.prof", "started_ns": 5})))
        return folder

    early = moment("early", {"setup": 1, "gone": 1}, status=RUNNING)
    later = moment("later", {"setup": 1, "solve": 3}, status=RUNNING)
    ended = moment("ended", {"setup": 1, "solve": 9})
    assert "add it again" in pprof("db", "add", early, "--param", "commit=abc").stderr
    assert column("status", "list") == ["running"] and column("ranks", "scaling") == []
    assert column("result", "add", later, early, later, ended, later) == [
        "updated", "unchanged", "unchanged", "updated", "unchanged"]
    row = only(table("db", "list"), id=1, wall_s=10, status="complete")
    assert row["params"] == "commit=abc"
    assert sql("SELECT name, excl_s FROM timers WHERE excl_s") == [("setup", 1), ("solve", 9)]


def test_an_unreadable_run_keeps_no_other_out():
    bad, good = plant("runs", {"a": 1}), plant("runs", {"a": 2})
    (bad / "profile.pmpi").write_bytes(b"nonsense" * 100)
    assert bad.name in pprof("db", "add", "runs", status=2).stderr
    assert column("name", "list") == [good.name]


@pytest.mark.parametrize("earlier", [0, 1])
def test_a_kill_at_any_write_leaves_all_of_a_run_or_none(tmp_path, earlier):
    shim = compile_serial("compare/kill_at_write.c", "-D_GNU_SOURCE", "-shared", "-fPIC")
    folder = plant(".", {f"timer{i}": 1 for i in range(99)})
    (tmp_path / "before.db").touch()
    if earlier:
        pprof("db", "add", plant(".", {"a": 1}), "--db", "before.db")
    for call in itertools.count(1):
        file = shutil.copy("before.db", f"{call}.db")
        status = pprof("db", "add", folder, "--db", file, status=None,
                       env={"LD_PRELOAD": shim, "KILL_AT_CALL": call,
                            "ASAN_OPTIONS": "verify_asan_link_order=0"}).returncode
        counts = table("db", "query", "--db", file, "SELECT (SELECT count(*) FROM runs) runs,"
                       "(SELECT count(*) FROM timers) timers")[0]
        added = counts["runs"] - earlier
        assert counts["timers"] == 2 * earlier + 100 * added
        assert sql("PRAGMA integrity_check", file) == [("ok",)]
        if status == 0:
            break
        assert status == -signal.SIGKILL
    assert call > 8 and added == 1
    assert column("result", "add", folder, "--db", f"{call - 2}.db") == ["added"]


def test_jobs_that_add_at_once():
    runs = [plant(".", {f"timer{j}": i + 1 for j in range(50)}) for i in range(8)]
    with ThreadPoolExecutor(16) as jobs:
        results = list(jobs.map(lambda folder: column("result", "add", folder)[0], runs * 2))
    assert sorted(results) == ["added"] * 8 + ["unchanged"] * 8
    assert sql("SELECT count(*), sum(excl_s) FROM timers") == [(8 * 51, 50 * 36)]


def test_list_and_trend_by_facts():
    folders = [plant(".", {"solve": seconds}, ranks, {"n": n, "solver": solver})
               for seconds, ranks, n, solver in [(4, 1, 9, "cg"), (3, 2, 10, "gmres"),
                                                 (6, 1, "1e2", "cg"), (12, 1, 100, "cg2")]]
    for folder in reversed(folders):
        pprof("db", "add", folder)
    for options, times in [
            ("", [4, 3, 6, 12]), ("-n 2", [6, 12]), ("-r -n 1", [12]),
            ("--sort wall_s", [12, 6, 4, 3]), ("--param n=100", [6, 12]), ("--param n<10", [4]),
            ("--where n>=10 --where ranks=1", [6, 12]), ("--where solver!=cg", [3, 12]),
            ("--where solver~cg*", [4, 6, 12]), ("--where started>=2026-01-01", [4, 3, 6, 12]),
            ("--where host=node0 --where wall_s>5", [6, 12]), ("--where program=other", [])]:
        assert column("wall_s", "list", *options.split()) == times
    assert column("ratio", "trend", "solve") == ["", "", 1.5, 2]
    assert "no run has a fact called 'slover'" in pprof("db", "list", "--where=slover=cg").stderr
    assert "did you mean 'solve'" in pprof("db", "trend", "solv", status=2).stderr
    assert "nothing was removed" in pprof("db", "remove", 1, 9, status=2).stderr
    pprof("db", "remove", 1, 3)
    assert column("wall_s", "list") == [4, 6]
    assert sql("SELECT run FROM timers UNION SELECT run FROM facts") == [(2,), (4,)]


def test_strong_and_weak_scaling():
    for ranks, n in itertools.product((8, 2, 4), (200, 400, 800)):
        for disturbance in (1, 1, 5):
            plant(".", {"solve": disturbance * n / ranks, "serial": 25}, ranks, {"n": n})
    pprof("db", "add")
    strong = table("db", "scaling", "--param", "n=200")
    assert [(row["ranks"], row["runs"], row["time_s"]) for row in strong] == [
        (2, 3, 125), (4, 3, 75), (8, 3, 50)]
    assert (strong[2]["speedup"], strong[2]["efficiency"]) == (2.5, 0.625)
    assert [row["serial_fraction"] for row in strong[1:]] == pytest.approx([0.2, 0.2])
    assert column("efficiency", "scaling", "solve") == [1] * 9
    weak = [row for row in table("db", "scaling", "--size", "n")
            if row["series"] == "app n/ranks=100"]
    assert [(row["speedup"], row["efficiency"]) for row in weak] == [(1, 1), (2, 1), (4, 1)]
    assert "--size NAME" in pprof("db", "scaling", "--weak", status=2).stderr
    assert column("efficiency", "scaling", "--weak", "--param", "n=200")[2] == 2.5


@pytest.mark.parametrize("statement", [
    "DELETE FROM runs", "DROP TABLE timers", "CREATE TEMP TABLE t (x)", "VACUUM", "REINDEX",
    "ANALYZE", "VACUUM INTO 'out.db'", "ATTACH 'out.db' AS other", "ATTACH 'other.db' AS other",
    "WITH t AS (SELECT 1) UPDATE runs SET wall_s = 0 RETURNING id", "BEGIN EXCLUSIVE", "COMMIT",
    "SELECT 1; DELETE FROM runs", "PRAGMA user_version = 9", "PRAGMA journal_mode = WAL",
    "PRAGMA writable_schema = 1", "UPDATE sqlite_master SET sql = ''", "",
    "SELECT load_extension('libm.so.6')", "SELECT * FROM pragma_journal_mode"])
def test_sql_cannot_write_or_reach_other_files(tmp_path, statement):
    for name in "profmpi.db", "other.db":
        shutil.copy(FIXTURE, name)
    pprof("db", "query", statement, status=2)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == dict.fromkeys(
        ["profmpi.db", "other.db"], FIXTURE.read_bytes())


def test_sql_results():
    shutil.copy(FIXTURE, ".")
    statement = ("WITH RECURSIVE t(x) AS (SELECT 1 UNION SELECT x + 1 FROM t WHERE x < ?)"
                 " SELECT max(x) a, 0.5 b, NULL c, x'00ff' d, 9e999 e, ? f FROM t; -- the end")
    assert json.loads(pprof("db", "query", statement, 12, "007", "--format=json").stdout) == [
        {"a": 12, "b": 0.5, "c": None, "d": "00ff", "e": "Inf", "f": "007"}]
    assert column("value", "query", "SELECT value FROM json_each('[1, 2]')") == [1, 2]
    assert pprof("db", "query", "SELECT id FROM runs WHERE 0", "--format=csv").stdout == "id\r\n"
    assert "no such table" in pprof("db", "query", "SELECT * FROM run", status=2).stderr


def test_users_text_stays_text():
    odd = "=1'); DROP TABLE runs; --\" %s é\x1b[2J"
    pprof("db", "add", plant(".", {odd: 2}, params={"n": odd}, program=odd))
    assert column("value_s", "trend", odd, "--param", f"n= {odd}") == [2]
    assert column("name", "query", "SELECT name FROM timers WHERE name = ?", odd) == [odd]
    for command in ["list"], ["trend", odd], ["scaling"], ["query", "SELECT * FROM timers"]:
        assert "\x1b" not in pprof("db", *command).stdout
        assert ',"=1' not in pprof("db", *command, "--format", "csv").stdout


@pytest.mark.parametrize("arguments, message", [
    ("", "takes a command"), ("lst", "did you mean 'list'"), ("list x", "does not take 'x'"),
    ("list --weak", "db list does not take --weak"), ("add --ranks 0", "whole runs"),
    ("list --where n", "a name, one of"), ("add --param n>1", "NAME=VALUE"),
    ("trend --metric flops", "no run in profmpi.db has a counter"), ("remove", "takes the ids"),
    ("query SELECT id FROM runs", "quote the SQL"), ("scaling --size m", "parameter 'm'")])
def test_wrong_usage(arguments, message):
    shutil.copy(FIXTURE, ".")
    assert message in pprof("db", *arguments.split(), status=2).stderr
