"""How fast and how well `pprof predict` replays."""
import os
import shutil
import statistics
from pathlib import Path

from harness import APPS, report, scratch
from support.commands import run, table
from support.build import PROFRUN
from support.large_trace import generate_trace
from support.mpi import MPIS
from trace_waits import show_rate

RANKS, EVENTS = 512, 30_000_000
LAMMPS = ["lmp", "-in", APPS / "in.lj", "-log", "none"]
LATENCY, BANDWIDTH = 200e-6, 50e6
REPEATS = 3


def speed():
    with scratch() as folder:
        path = Path(folder) / "generated"
        events = generate_trace(path, RANKS, EVENTS)["events"]
        os.sync()
        report(f"{events:,} events on {RANKS} ranks", "one core, with the fit")
        show_rate("predict", path, events, 3, "5 M")
        for words in ("predict --ideal", "predict --latency 2us --bandwidth 1e9 --set buses=8"):
            show_rate(words, path, events, 1, "5 M")


def predictions(mpi, command, questions, env=None):
    """Traces one run on two ranks, and gives a row for each list of options."""
    with scratch() as folder:
        shutil.copy(APPS / "hpccinf.txt", folder)
        run(mpi.config("EXEC"), "-n", 2, "env", *(env or []), PROFRUN, "--trace", *command,
            cwd=folder, env=mpi.environment)
        return [table("predict", folder, *words)[0] for words in questions]


def fitted(what, mpi, command):
    runs = [predictions(mpi, command, [[], ["--set", "stalls=drop"]]) for _ in range(REPEATS)]
    for column, (label, target) in enumerate([("", "2 %"), (", without its stalls", "")]):
        errors = [100 * (rows[column]["predicted_s"] / rows[column]["measured_s"] - 1)
                  for rows in runs]
        report(f"{what} on the fitted machine{label}",
               " ".join(f"{error:+.2f}" for error in errors) + " %", target)


def slowed(mpi):
    shim = mpi.compile("predict/slow_network.c", "-shared", "-fPIC")
    slow = [f"LD_PRELOAD={shim}", f"SLOW_LATENCY={LATENCY}", f"SLOW_BANDWIDTH={BANDWIDTH}"]
    question = ["--latency", LATENCY, "--bandwidth", BANDWIDTH]
    pairs = [(predictions(mpi, LAMMPS, [question])[0], predictions(mpi, LAMMPS, [[]], slow)[0])
             for _ in range(REPEATS)]
    before = statistics.median(plain["measured_s"] for plain, _ in pairs)
    predicted = statistics.median(plain["predicted_s"] for plain, _ in pairs)
    real = statistics.median(slow["measured_s"] for _, slow in pairs)
    report(f"LAMMPS, {before:.2f} s, slowed to {real:.2f} s, predicted {predicted:.2f} s",
           f"{100 * (predicted / real - 1):+.1f} %", "10 %")


def prediction():
    speed()
    mpi = next((mpi for mpi in MPIS if mpi.name == "openmpi"), None)
    if mpi and shutil.which("lmp"):
        fitted("LAMMPS", mpi, LAMMPS)
        slowed(mpi)
    if mpi and shutil.which("hpcc"):
        fitted("HPC Challenge", mpi, ["hpcc"])


SECTIONS = [prediction]
