"""What must hold for any job that could have happened."""
import pytest
from pytest import approx

from support.commands import pprof, table
from support.simulated import Simulation

NETWORK = ("--bandwidth", "inf", "--set", "rank-links=unlimited")


@pytest.mark.parametrize("seed", range(12))
def test_a_random_job(seed, tmp_path):
    run, saved = Simulation(seed).write(tmp_path), tmp_path / "saved"
    assert "warning" not in pprof("predict", run).stderr
    [ideal] = table("predict", run, "--ideal")
    assert ideal["predicted_s"] <= ideal["measured_s"]
    # Saving a prediction fits the whole machine first.
    assert table("predict", run, "--ideal", "-o", tmp_path / "ideal") == [ideal]
    times = [row["predicted_s"] for row in table("predict", run, *NETWORK, "--sweep",
                                                 "latency=0..1us:5")]
    assert times == sorted(times) and times[0] >= ideal["predicted_s"]

    [slow] = table("predict", run, *NETWORK, "--latency", "1us", "-o", saved)
    assert table("predict", saved)[0]["measured_s"] == approx(slow["predicted_s"], abs=1e-9)
    messages = table("messages", saved)
    assert len(messages) == len(table("messages", run))
    assert all(row["recv_s"] - row["send_s"] > 0.998e-6 for row in messages)
