"""--source leaves no trace of its copies: in files, diagnostics, debug information or rules."""
import os
import re
import shutil
import signal
import subprocess
import time

import pytest

from support.commands import run
from support.profcc import PROFCC, PROGRAMS, needs_libclang, run_and_count, wrap, write

pytestmark = needs_libclang


def contents(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns)
            for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_files_rules_and_debug_information(compiler, tmp_path):
    folder, scratch = tmp_path / "my $rc #1", tmp_path / "my scratch"
    shutil.copytree(PROGRAMS / "c", folder)
    scratch.mkdir()
    before = contents(folder)
    line = ("-g", "-c", "-MMD", "-MP", f"-I{folder.name}/inc", "-isystem", folder / "vendor",
            f"{folder.name}/hard.c")

    def outcome():
        text = (tmp_path / "hard.d").read_text().replace("\\\n", " ")
        rules = {os.path.normpath(word) for word in re.findall(r"(?:\\ |\S)+", text)}
        dump = run("objdump", "--dwarf=decodedline", "-w", tmp_path / "hard.o").stdout
        places = re.findall(r"^(?:.*/)?(\w+\.[ch]) +([1-9]\d*) +0", dump, re.MULTILINE)
        # A return may become a jump to the timer's stop.
        return rules, {(name, line) for name, line in places if "return" not in
                       next(folder.rglob(name)).read_text().splitlines()[int(line) - 1]}

    run(compiler, *line, cwd=tmp_path)
    rules, lines = outcome()
    assert wrap(compiler, "--source", *line, cwd=tmp_path, env={"TMPDIR": scratch}).stderr == ""
    assert outcome()[0] == rules
    assert lines <= outcome()[1] and len(lines) > 40
    first = (tmp_path / "hard.o").read_bytes()
    assert b"prof_auto_enter" in first and b"profcc-" not in first
    assert contents(folder) == before and not list(scratch.iterdir())


@pytest.mark.parametrize("flags, name", [(["-MD", "-o", "out/b.o"], "out/b.d"),
                                         (["-MMD", "-MF", "rules", "-MT", "x"], "rules"),
                                         (["-Wp,-MD,rules"], "rules")])
def test_every_way_to_name_the_rules(flags, name, tmp_path):
    write(tmp_path, {"a.c": '#include "a.h"\n', "a.h": "void f(void) {}\n", "out/keep": ""})
    wrap("gcc", "--source", "-c", "a.c", *flags, cwd=tmp_path)
    words = (tmp_path / name).read_text().split()
    assert [word for word in words[1:] if word != "\\" and "/usr/" not in word] == ["a.c", "a.h"]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flags, status", [([], 0), (["-Werror"], 1), (["-DBROKEN"], 1)])
def test_diagnostics_are_the_compilers_own(compiler, flags, status, tmp_path):
    write(tmp_path, {"src/a.h": "\nint f(void)\n{\n    int in_header;\n    return 0;\n}\n",
                     "src/a.c": '\n#include "a.h"\nint main(void)\n{\n    int unused;\n'
                                "#ifdef BROKEN\n    oops;\n#endif\n    return f();\n}\n"})
    line = ("-Wall", "-c", "src/a.c", *flags)
    plain = run(compiler, *line, cwd=tmp_path, status=status).stderr
    assert "src/a.h:4:9" in plain
    assert wrap(compiler, "--source", *line, cwd=tmp_path, status=status).stderr == plain


@pytest.mark.parametrize("text, reason", [
    ("int odd(void) { int nested(void) { return 0; } return nested(); }", "libclang cannot parse"),
    ("int odd(void) { int profmpi_token_ = 0; return profmpi_token_; }", "rejects the copy"),
])
def test_what_cannot_be_rewritten_is_compiled_as_it_is(text, reason, tmp_path):
    write(tmp_path, {"odd.c": text, "a.c": "int odd(void);\nint main(void) { return odd(); }\n"})
    [warning] = wrap("gcc", "--source", "-Werror", "-MD", "a.c", "odd.c", "-o", "program",
                     cwd=tmp_path).stderr.splitlines()
    assert warning.startswith("profcc: warning: odd.c: compiled without timers")
    assert reason in warning
    assert run_and_count(tmp_path) == {"main": 1}


def test_a_file_that_libclang_never_finishes(tmp_path):
    write(tmp_path, {"a.c": """#if defined __clang__ && __INCLUDE_LEVEL__ < 60
#include "a.c"
#include "a.c"
#endif
#if __INCLUDE_LEVEL__ == 0
int main(void) { return 0; }
#endif
"""})
    result = run("sh", "-c", 'ulimit -S -t 1; "$0" --compiler=gcc --source a.c && ./a.out', PROFCC,
                 cwd=tmp_path)
    assert "compiled without timers, since rewriting it takes too long" in result.stderr


@needs_libclang
def test_standard_input_is_compiled_as_it_is(tmp_path):
    result = wrap("gcc", "--source", "-c", "-xc", "-", "-o", "a.o", cwd=tmp_path)
    assert "compiled without timers" in result.stderr and (tmp_path / "a.o").exists()


def test_headers_that_must_stay_as_they_are(tmp_path):
    once = "#pragma once\nstatic inline int %s(void) { return 0; }\n"
    write(tmp_path, {
        "forced.h": once % "forced", "first/next.h": "#include_next <next.h>\n",
        "second/next.h": once % "next", "src/gcc.h": '#include "both.h"\n',
        "src/both.h": once % "both",
        "src/a.c": """#include "../forced.h"
#include <next.h>
#ifndef __clang__
#include "both.h"
#endif
#include "both.h"
int main(void) { return forced() + next() + both(); }
"""})
    result = wrap("gcc", "--source", "--explain", "-include", "forced.h", "-Ifirst", "-Isecond",
                  "src/a.c", "-o", "program", cwd=tmp_path)
    assert re.findall(r": (\w+) is not timed", result.stderr) == ["forced", "next"]
    assert run_and_count(tmp_path) == {"main": 1, "both": 1}


def test_link_time_optimisation_and_kept_copies(tmp_path):
    write(tmp_path, {"a.txt": "int main(void) { return 0; }\n"})
    result = wrap("gcc", "--source", "--keep=kept", "-flto", "-O2", "-c", "-x", "c", "a.txt",
                  cwd=tmp_path)
    [copy] = (tmp_path / "kept").rglob("a.txt")
    assert str(copy) in result.stderr and "PROFMPI_TIMER_" in copy.read_text()
    shutil.rmtree(tmp_path / "kept")
    wrap("gcc", "-flto", "-Wl,--gc-sections", "-s", "a.o", "-o", "program", cwd=tmp_path)
    assert run_and_count(tmp_path) == {"main": 1}
    assert b"profmpi source" in (tmp_path / "program").read_bytes()


def test_an_interrupted_build_leaves_no_copy(tmp_path):
    write(tmp_path, {"a.c": "int main(void) { return 0; }\n", "scratch/keep": "",
                     "slow": """#!/bin/sh
case "$*" in *profcc-*) touch started; exec sleep 60 ;; esac
exec cc "$@"
"""})
    (tmp_path / "slow").chmod(0o755)
    with subprocess.Popen([PROFCC, "--compiler=./slow", "--source", "-c", "a.c"], cwd=tmp_path,
                          env={"PATH": "/usr/bin:/bin", "TMPDIR": "scratch"}) as process:
        while not (tmp_path / "started").exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.terminate()
        assert process.wait(timeout=30) == -signal.SIGTERM
    assert [path.name for path in (tmp_path / "scratch").iterdir()] == ["keep"]
