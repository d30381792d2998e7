"""Runs programs, and pprof in particular, the way a user would."""
import csv
import io
import os
import signal
import subprocess

from support.build import PPROF

csv.field_size_limit(1 << 30)


def environment_with(env):
    inherited = {key: value for key, value in os.environ.items()
                 if not key.startswith("PROFMPI_") and key not in ("COLUMNS", "NO_COLOR")}
    return {**inherited, **{key: str(value) for key, value in (env or {}).items()}}


def run(*command, cwd=None, env=None, status=0, timeout=120):
    """Runs a command with `env` added, and checks its exit status unless that is None."""
    environment = environment_with(env)
    words = [str(word) for word in command]
    with subprocess.Popen(words, cwd=cwd, env=environment, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                          start_new_session=True) as process:
        try:
            output = process.communicate(timeout=timeout)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGTERM)
            raise
    stdout, stderr = (stream.decode(errors="surrogateescape") for stream in output)
    assert status in (None, process.returncode), \
        f"{' '.join(words)} exited with {process.returncode}\n{stdout}\n{stderr}"
    return subprocess.CompletedProcess(words, process.returncode, stdout, stderr)


def pprof(*arguments, **options):
    return run(PPROF, *arguments, **options)


def _typed(column, text):
    if column in ("name", "path", "function", "file", "host", "group"):
        return text
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            pass
    return text


def table(*arguments, **options):
    """A report's CSV rows as dictionaries, with numbers parsed."""
    text = pprof(*arguments, "--format", "csv", "--raw", **options).stdout
    return [{column: _typed(column, cell) for column, cell in row.items()}
            for row in csv.DictReader(io.StringIO(text, newline=""))]


def where(rows, **wanted):
    return [row for row in rows if all(row[key] == value for key, value in wanted.items())]


def only(rows, **wanted):
    """The one row that has the wanted values."""
    found = where(rows, **wanted)
    assert len(found) == 1, f"{len(found)} rows have {wanted} among {rows[:40]}"
    return found[0]
