"""`pprof watch`, `pprof control` and the agent."""
import contextlib
import os
import pty
import re
import shutil
import socket
import subprocess
import time

import pytest

from support.build import PPROF
from support.commands import only, pprof, run, table
from support.jobs import mpi_job, need_namespaces, started, victim, wait_until
from support.mpi import each_mpi, line_of, messages, runs_in
from support.reader import read_run


def watch(runs, *flags):
    return table("watch", runs, "--interval", 0.3, *flags)


def calls(runs, name):
    return sum(row["calls"] for row in table("flat", runs) if row["name"] == name)


def agent_of(runs):
    wait_until(lambda: list(runs.glob("*/checkpoint*")) and read_run(runs).ranks)
    host, port = read_run(runs).ranks[0].attributes["monitor"].split()
    return host, int(port)


def ask(address, request):
    with socket.create_connection(address, timeout=20) as connection:
        connection.sendall(request)
        return connection.makefile("rb").read()


@each_mpi
@pytest.mark.parametrize("through_agents", [False, True], ids=["images", "agents"])
def test_the_odd_one_out_of_a_hang_is_plain(mpi, through_agents, env, runs, live):
    command, needed = mpi_job(mpi, 4, "hang")
    with started(*command, env={**needed, **env, "PROFMPI_MONITOR": int(through_agents)}, ready=4):
        wait_until(lambda: table("nodes", runs)[3]["where"].endswith("MPI_Recv"))
        if through_agents:
            wait_until(lambda: len(read_run(runs).ranks) == 4)
            shutil.rmtree(live)
        result = pprof("watch", "--once", "--interval", 0.3, runs)
        line = line_of("endings/job.c", "the odd one")
        assert re.search(rf"1 +3 <-- +running +[\d.]+ m?s +main => solve => MPI_Recv at job.c:"
                         rf"{line}\n +3 +0-2 +running .* solve => MPI_Barrier", result.stdout)
        assert result.stderr == ""
        for row in watch(runs):
            assert (row["age_s"], row["calls_per_s"]) == (0, 0) and row["still_s"] >= 0.3
            assert row["mpi_share"] == pytest.approx(1, abs=0.05)
            assert 0 < row["host_cpu"] <= 1 and row["host_used_bytes"] > 1e6


def test_rates_are_those_since_the_last_refresh(env, runs):
    with started(victim(), "tick", env=env):
        before, begun = calls(runs, "tick"), time.monotonic()
        [row] = watch(runs)
        rate = 2 * (calls(runs, "tick") - before) / (time.monotonic() - begun)
        assert row["calls_per_s"] == pytest.approx(rate, rel=0.5)
        frames = pprof("watch", runs, "--count", 2, "--interval", 0.1).stdout.split(".prof\n")[1:]
    assert ["step" in frame for frame in frames] == [True, False]


def test_watching_ends_with_the_job(env, runs):
    with started(victim(), "finish_on_input", env=env) as job:
        with started(PPROF, "watch", runs, "--interval", 0.05, ready=0) as watcher:
            watcher.stdout.readline()
            job.communicate()
            assert "0 of 1 rank running" in watcher.communicate(timeout=20)[0]
            assert watcher.returncode == 0


def test_on_a_terminal_it_redraws_until_q(env, runs):
    ours, theirs = pty.openpty()
    with started(victim(), "tick", env=env):
        with subprocess.Popen(["setsid", "--ctty", "--wait", PPROF, "watch", runs,
                               "--interval=0.1"], stdin=theirs, stdout=theirs) as watcher:
            shown = b""
            while shown.count(b"\033[2J") < 3:
                shown += os.read(ours, 65536)
            os.write(ours, b"q")
            assert watcher.wait(timeout=20) == 0
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("through_agent", [False, True], ids=["image", "agent"])
def test_control(through_agent, env, runs, live):
    def is_counting(name):
        counts = []
        for _ in range(2):
            time.sleep(0.05)
            pprof("control", "dump", runs)
            counts.append(calls(runs, name))
        return counts[1] > counts[0]

    with started(victim(), "tick", env={**env, "PROFMPI_MONITOR": int(through_agent)}):
        if through_agent:
            agent_of(runs)
            shutil.rmtree(live)
        assert table("control", "pause", runs) == [
            {"command": "pause", "ranks": 0, "outcome": "done"}]
        assert not is_counting("tick") and only(watch(runs))["status"] == "paused"
        pprof("control", runs, "resume", "--groups", "-NOISE")
        assert is_counting("tick") and not is_counting("chatter")
        pprof("control", runs, "--groups=NOISE")
        assert is_counting("chatter")
        assert only(table("nodes", runs))["paused_s"] > 0.3
    assert "no longer running" in pprof("control", "pause", runs, status=2).stdout
    assert "say what to do" in pprof("control", runs, status=2).stderr
    assert "takes pause|resume|dump" in pprof("control", "pase", runs, status=2).stderr


def test_a_rank_out_of_reach_is_shown_from_its_checkpoint(env, runs, live):
    with started(victim(), "hang_after_dump", env=env):
        shutil.rmtree(live)
        result = pprof("watch", "--once", "--interval", 0.1, runs)
        assert "outer => inner" in result.stdout and "Seen ago" in result.stdout
        assert "--monitor" in result.stderr
        assert "--monitor" in pprof("control", "pause", runs, status=2).stdout


def test_the_agent_listens_on_loopback_and_demands_the_token(env, runs):
    with started(victim(), "tick", env={**env, "PROFMPI_MONITOR": 1}, umask=0):
        address = agent_of(runs)
        token = runs_in(runs)[0] / "monitor.token"
        assert token.stat().st_mode & 0o777 == 0o600
        listening = run("ss", "-Hltn", f"sport = {address[1]}").stdout
        assert listening.split()[3] == f"127.0.0.1:{address[1]}"
        secret = token.read_bytes().strip()
        for wrong in (b"", b"snapshot", b"0" * 32 + b" pause", secret[:-1] + b" pause", secret):
            assert ask(address, wrong + b"\n") == b"refused\n"
        assert ask(address, secret + b" dance\n") == b"failed\n"
        assert ask(address, secret + b" snapshot\n").startswith(b"ok ")
        assert only(watch(runs))["status"] == "running"


def test_slow_and_broken_clients_stall_nothing(env, runs, live):
    with started(victim(), "busy", env={**env, "PROFMPI_MONITOR": 1}) as job:
        address = agent_of(runs)
        shutil.rmtree(live)
        request = (runs_in(runs)[0] / "monitor.token").read_bytes().strip() + b" snapshot\n"
        with contextlib.ExitStack() as clients:
            for sent in [b""] * 20 + [request[:9], b"x" * 5000, request, request]:
                clients.enter_context(socket.create_connection(address)).sendall(sent)
            with socket.create_connection(address) as hangs_up:
                hangs_up.sendall(request)
            row = only(watch(runs))
            assert row["age_s"] == 0 and row["calls_per_s"] > 1000
            job.terminate()
            assert job.wait(timeout=20) == -15


def test_an_address_that_is_none_is_named(env):
    result = run(victim(), "grow_on_input",
                 env={**env, "PROFMPI_MONITOR": 1, "PROFMPI_MONITOR_ADDRESS": "ib77"})
    assert any("ib77" in line for line in messages(result))


@contextlib.contextmanager
def host(name):
    """With its own network, name and shared memory. Yields the words that run a command there."""
    setup = f"hostname {name}; mount -t tmpfs none /dev/shm; ip link set lo up; echo ready; read _"
    with started("unshare", "--net", "--uts", "--mount", "sh", "-c", setup) as holder:
        yield ["nsenter", "--net", "--uts", "--mount", "--root", "--wd", "--target", holder.pid]


@pytest.mark.parametrize("address", ["wire", None], ids=["interface", "loopback"])
def test_across_two_network_namespaces(address, runs):
    need_namespaces("--net", "--uts", "--mount")
    with host("node") as node, host("login") as login:
        if run(*node, "ip", "link", "add", "wire", "type", "veth", "peer", "name", "wire", "netns",
               login[-1], status=None).returncode:
            pytest.skip("this kernel lacks veth devices, or we the privilege to make them")
        for number, side in enumerate((node, login), 1):
            run(*side, "ip", "addr", "add", f"192.0.2.{number}/24", "dev", "wire")
            run(*side, "ip", "link", "set", "wire", "up")
        env = {"PROFMPI_DIR": runs, "PROFMPI_MONITOR": 1, "PROFMPI_MONITOR_ADDRESS": address or ""}
        with started(*node, victim(), "tick", env=env):
            assert agent_of(runs)[0] == ("192.0.2.1" if address else "127.0.0.1")
            result = run(*login, PPROF, "watch", "--once", "--interval=0.2", runs)
            if not address:
                assert "loopback" in result.stderr
                return
            assert result.stderr == "" and re.search(r"Hosts\n.*\n.*%.*%.* node\n", result.stdout)
            run(*login, PPROF, "control", "pause", runs)
            assert "paused" in run(*login, PPROF, "watch", "--count=1", runs).stdout
