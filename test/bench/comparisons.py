"""`make bench`: diff, db and model on large runs, beside `pprof summary` on the same."""
import itertools
import random
import statistics
import time

from harness import report, scratch
from support.build import has
from support.commands import pprof
from support.compared_runs import plant
from support.generated import generate


def seconds(*arguments, **options):
    start = time.perf_counter()
    pprof(*arguments, "--format", "csv", **options)
    return time.perf_counter() - start


def comparisons():
    with scratch() as folder:
        run = f"{folder}/large"
        generate(run, 4096, 500)
        commands = {"diff of two, for each": lambda i: seconds("diff", run, run) / 2}
        if has("SQLITE"):
            commands["db add"] = lambda i: seconds("db", "add", run, "--db", f"{folder}/{i}.db")
        for what, command in commands.items():
            ratio = statistics.median(command(i) / seconds("summary", run) for i in range(5))
            report(f"4,096 ranks, 500 timers: {what}", f"{ratio:5.2f} summaries")
        noise = random.Random(1)
        for ranks, n in itertools.product((1, 2, 4, 8), (1, 2, 4, 8, 16)):
            times = {f"t{i}": (n / ranks + i % 5 * ranks) * noise.gauss(1, 0.03)
                     for i in range(500)}
            plant(f"{folder}/study", times, ranks, {"n": 1000 * n})
        report("model of 500 noisy timers, 20 points, 2 variables",
               f"{seconds('model', f'{folder}/study', '--at', 'ranks=64'):5.2f} s")


SECTIONS = [comparisons]
