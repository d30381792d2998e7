"""`pprof view` over HTTP: whom it answers, with what, and that it is what the reports say."""
import contextlib
import shutil
import signal
import socket
import urllib.parse
from pathlib import Path

import pytest

from support.build import PPROF, SOURCE
from support.commands import pprof, run, table
from support.jobs import wait_until
from support.mpi import PROFMPI, each_mpi, first_mpi
from support.viewer import needs_viewer, serving

pytestmark = needs_viewer

ROUTES = ["run", "timeline", "links", "path", "depth", "stack", "counter", "heap", "source",
          "report/flat"]


@pytest.fixture(scope="module")
def server(ring):
    with serving(ring) as started:
        yield started


def source_request(path):
    return f"source?file={urllib.parse.quote(str(path))}"


def children(pid):
    found = []
    for task in Path(f"/proc/{pid}/task").iterdir():
        with contextlib.suppress(OSError):
            found += (task / "children").read_text().split()
    return found


def test_the_first_line_is_the_address_and_each_has_a_new_token(server, ring):
    assert server.address == f"http://127.0.0.1:{server.port}/?token={server.token}"
    assert len(bytes.fromhex(server.token)) >= 16
    with serving(ring) as other:
        assert other.token != server.token
        assert other.fetch(server.path("run"))[0] == 403


def test_it_listens_on_loopback_only(server):
    rows = [line.split() for name in ("tcp", "tcp6") if Path("/proc/net", name).exists()
            for line in Path("/proc/net", name).read_text().splitlines()[1:]]
    own = {f"socket:[{row[9]}]": row[1] for row in rows if row[3] == "0A"}
    held = []
    for file in Path(f"/proc/{server.process.pid}/fd").iterdir():
        with contextlib.suppress(OSError):
            held.append(str(file.readlink()))
    assert [own[name] for name in held if name in own] == [f"0100007F:{server.port:04X}"]


def test_every_request_needs_the_whole_token(server):
    flipped = server.token[:-1] + ("0" if server.token[-1] != "0" else "1")
    for path in ["/", "/nothing", *(f"/api/{route}" for route in ROUTES)]:
        for query in ["", "?token", "?token=", f"?token={server.token[:-1]}", f"?token={flipped}",
                      f"?token={server.token}0"]:
            status, headers, body = server.fetch(path + query)
            assert status == 403 and "token is missing or wrong" in body
            assert server.token not in body and "Set-Cookie" not in headers


@pytest.mark.parametrize("host, status", [
    ("localhost:8080", 200), ("LOCALHOST", 200), ("127.0.0.1:1", 200), ("[::1]:8080", 200),
    ("example.test", 403), ("localhost.example.test", 403), ("127.0.0.1.example.test:80", 403),
    ("localhost:80@example.test", 403), ("127.0.0.10", 403), ("", 403)])
def test_the_host_header_must_name_loopback(server, host, status):
    for path in f"/?token={server.token}", server.path("run"):
        assert server.fetch(path, headers={"Host": host})[0] == status


def test_only_reading_methods_are_served(server):
    assert server.fetch(server.path("run"), method="HEAD")[0] == 200
    for method in "POST", "PUT", "DELETE", "OPTIONS":
        assert server.fetch(server.path("run"), method=method)[0] == 405


def test_the_page_may_load_nothing_and_answers_are_no_pages(server):
    _, headers, _ = server.fetch(f"/?token={server.token}")
    policy = headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy and "http" not in policy
    assert headers["Referrer-Policy"] == "no-referrer"
    _, headers, _ = server.fetch(server.path("run"))
    assert (headers["Content-Type"], headers["X-Content-Type-Options"]) == ("application/json",
                                                                            "nosniff")
    assert "Access-Control-Allow-Origin" not in headers


def test_no_path_leads_to_a_file(server, ring):
    for path in ["/run.pmpi", f"/{ring.name}/run.pmpi", f"{ring}/run.pmpi", "/../run.pmpi",
                 "/api/../run.pmpi", "/api/%2e%2e/run.pmpi", "//"]:
        assert server.fetch(f"{path}?token={server.token}")[0] == 404


def test_no_request_writes_a_file_or_reads_another_run(server, tour, tmp_path):
    for report in "export?to=folded", "pack", "control", "db", "view", "../flat", f"{tour}":
        assert "does not serve a report" in server.refusal(f"report/{report}")
    for option in (f"predict?ideal&output={tmp_path}/new", f"predict?machine={tmp_path}/file",
                   f"flat?prefix={tour}", f"flat?symbols={tmp_path}", f"flat?{tour}"):
        assert "does not pass" in server.refusal(f"report/{option}")
    assert "two ranks" in server.refusal(f"report/diff?pair=0,{tour}")
    assert "no run" in server.refusal(f"run?run={tour}")
    assert list(tmp_path.iterdir()) == []


def test_only_the_sources_that_the_run_names_are_served(tmp_path):
    source, mpi = tmp_path / "tour.c", first_mpi()
    shutil.copy(SOURCE / "test/browser/tour.c", source)
    for name in "other.c", "notes.txt":
        (tmp_path / name).write_text("private")
    mpi.run(1, mpi.compile(source, *PROFMPI), 1, cwd=tmp_path)
    with serving(tmp_path) as server:
        assert server.ask(source_request(source))["source"][0]["text"] == source.read_text()
        for path in "other.c", "notes.txt", "tour.c/../other.c", "./tour.c", "":
            assert "names no such source" in server.refusal(source_request(f"{tmp_path}/{path}"))
        source.unlink()
        source.symlink_to(tmp_path / "notes.txt")
        assert "cannot read" in server.refusal(source_request(source))


@pytest.mark.parametrize("asked, reason", [
    ("timeline?columns=1e9", "columns takes a number"), ("timeline?from=nan", "from takes"),
    ("timeline?from=5&to=4", "to takes"), ("timeline?rows=x", "a row is called"),
    ("timeline?rows=99", "none of those ranks"), ("links?ranks=1-", "ranks takes"),
    ("timeline?rows=" + ",".join(["0"] * 600), "at most 512 rows"),
    ("counter?name=x", "--counters"), ("heap", "--heap"), ("report/samples", "--sample"),
    ("report/flat?keys=x", "no column 'x'"), ("report/flat?keys=name&only=x", "COLUMN=TEXT"),
    ("report/diff", "pprof view A B"), ("report/flat?from=x", "--from"),
], ids=lambda text: text[:30])
def test_a_bad_request_is_told_why(server, asked, reason):
    assert reason in server.refusal(asked)


def test_requests_with_nothing_in_them_are_answered(server):
    for asked in ["timeline?from=40", "timeline?from=33&to=33", "links?from=1e9", "path?from=40",
                  "stack?from=1e9", "depth?from=40&to=50", "counter?event=x", "timeline?rows=",
                  "report/flat?keys=", "report/flat?keys=name&top=3", "report/flat?keys=rank:0"]:
        assert server.fetch(server.path(asked))[0] in (200, 400), asked


def test_a_report_has_the_rows_of_the_command(server, ring):
    for asked, words in [("flat?from=3&to=14.5", ["flat", "--from", 3, "--to", 14.5]),
                         ("comm?by=host&to=9", ["comm", "--by", "host", "--to", 9]),
                         ("mpi?ranks=1-2", ["mpi", 1, 2])]:
        rows = server.ask(f"report/{asked}")["rows"]
        assert [{key: "" if value is None else value for key, value in row.items()}
                for row in rows] == table(*words, ring)


def test_rows_are_added_up_to_fit_a_chart(server):
    rows = server.ask("report/comm?from=0&keys=src:2,dst:2&sum=bytes")["rows"]
    assert {(row["src"], row["dst"]): row["bytes"] for row in rows} == {
        (0, 0): 3000, (0, 2): 6000, (2, 2): 9000, (2, 0): 12000}
    [row] = server.ask("report/flat?keys=name&only=name=work&min=excl_s&max=excl_s")["rows"]
    assert (row["min_excl_s"], row["max_excl_s"], row["rows"]) == (6, 15, 4)


def test_a_picture_has_as_many_columns_as_were_asked_for(server):
    picture = server.ask("timeline?from=2&to=12&columns=20&rows=3")
    names = {name["number"]: name["name"] for name in picture["names"]}
    numbers = list(map(int, picture["rows"][0]["stripes"].split()))
    assert [(count, names.get(upper), names.get(lower)) for count, upper, lower, _
            in zip(*[iter(numbers)] * 4)] == [
        (10, "work", None), (1, None, "MPI_Send"), (3, None, "MPI_Recv"), (2, "step", None),
        (1, "step", "MPI_Allreduce"), (1, None, "MPI_Allreduce"), (2, "step", None)]


def test_requests_side_by_side_and_clients_that_leave(server):
    expected = server.fetch(server.path("links"))[2]
    connections = [server.send(server.path("links")) for _ in range(24)]
    for connection in connections[::2]:
        connection.close()
    for connection in connections[1::2]:
        assert connection.getresponse().read().decode() == expected
        connection.close()
    wait_until(lambda: not children(server.process.pid))


@each_mpi
def test_under_mpiexec_it_gives_the_same_answers(mpi, server, ring):
    with serving(ring, launcher=[mpi.config("EXEC"), "-n", 3],
                 env=mpi.polite_environment()) as shared:
        assert "no column" in shared.refusal("report/flat?keys=x")
        assert "--from" in shared.refusal("report/waits?from=x")
        for asked in ["run", "report/flat?total&from=3&to=20", "report/waits", "report/critical",
                      "report/callpath?by=rank&keys=path&sum=incl_s&max=incl_s", "report/advise",
                      "report/comm?from=0&keys=src:2,dst:2&sum=bytes", "timeline", "links"]:
            assert shared.ask(asked) == server.ask(asked)


def test_a_port_of_ones_own_and_one_that_is_taken(server, ring):
    assert "choose another with --port" in pprof("view", "--port", server.port, ring,
                                                 status=2).stderr
    with socket.socket() as holder:
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", 0))
        with serving(ring, "--port", holder.getsockname()[1]) as chosen:
            assert chosen.port == holder.getsockname()[1]
            chosen.ask("run")
            chosen.process.send_signal(signal.SIGINT)
            assert chosen.process.wait(30) == 0


def test_wrong_usage_prints_no_address(ring, tmp_path):
    for words, reason in [([tmp_path], "no run"), ([ring] * 3, "two to compare"),
                          ([ring, "--port", "70000"], "up to 65535"), ([ring, 9], "rank")]:
        result = run(PPROF, "view", *words, status=2)
        assert reason in result.stderr and result.stdout == ""


def test_the_browser_is_given_a_private_file_and_not_the_token(ring, tmp_path):
    browser, given = tmp_path / "browser", tmp_path / "given"
    browser.write_text(f'#!/bin/sh\necho "$@" >{given}.new && mv {given}.new {given}\n')
    browser.chmod(0o755)
    with serving(ring, options=(), env={"BROWSER": browser}) as server:
        wait_until(given.exists)
        file = Path(given.read_text().strip())
        assert server.address in file.read_text() and file.parent.stat().st_mode & 0o077 == 0
    assert not file.exists()
