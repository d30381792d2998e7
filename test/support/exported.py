"""Exports runs, and lists a run's events by way of its export to Perfetto."""
import json
import shutil

import pytest

from support.build import has
from support.commands import pprof, run

needs_otf2 = pytest.mark.skipif(not has("OTF2"), reason="this build lacks otf2")
FORMATS = [pytest.param("otf2", marks=needs_otf2), "paraver", "native"]
PATHS = {"otf2": "archive", "paraver": "out.prv", "native": "out.prof"}


def export(source, form, folder, *options):
    """Returns what to name as the run. otf2-print must find no fault with an archive."""
    pprof("export", "--to", form, "-o", folder / PATHS[form], *options, source)
    if form == "otf2" and shutil.which("otf2-print"):
        printed = run("otf2-print", "--show-all", "--warnings-as-errors",
                      folder / "archive/traces.otf2")
        assert printed.stderr == "" and "INVALID" not in printed.stdout
    return folder / PATHS[form]


def refuse(constant):
    raise ValueError(f"{constant} is not JSON")


def perfetto(source, *options):
    text = pprof("export", "--to", "perfetto", *options, source).stdout
    return json.loads(text, parse_constant=refuse)["traceEvents"]


def events(source, *options, start=0):
    """With times in nanoseconds from `start`, and the numbers that formats choose made alike."""
    numbers, listed = {}, []
    for record in perfetto(source, *options):
        if record["ph"] == "M":
            continue
        record["ts"] = round(record["ts"] * 1000) - round(start * 1e9)
        details = record.get("args", {})
        for owner, key in ((record, "tid"), (record, "id"), (details, "communicator")):
            if isinstance(owner.get(key), int):
                owner[key] = numbers.setdefault((key, owner[key]), len(numbers))
        listed.append(record)
    return listed
