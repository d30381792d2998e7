"""`profrun --functions java`: which methods are timed, and that the program is none the wiser."""
import shutil
from collections import Counter

import pytest

from support.build import BUILD, PROFRUN
from support.commands import only, pprof, run, table
from support.java import (JAVA, NEWEST, class_path, each_jvm, javac, needs_java, profile,
                          version_of)

pytestmark = needs_java
MAIN = ".application => Features.main(String[])"


def calls(folder):
    totals = Counter()
    for row in table("flat", folder):
        totals[row["name"]] += row["calls"]
    del totals[".application"]
    return totals


@each_jvm
def test_awkward_code_runs_as_before_and_is_counted_exactly(java, tmp_path):
    result = profile(tmp_path, "-Xverify:all", "Features", java=java)
    assert (result.stdout, result.stderr) == (run(java, "-cp", class_path(), "Features").stdout, "")
    counted = calls(tmp_path)
    assert counted.pop("Features.endless(int)") > 500
    lambdas = [name for name in counted if ".lambda$" in name]
    assert [counted.pop(name) for name in lambdas] == [1, 1]
    assert counted.pop("Features$Isolated.loadClass(String, boolean)") > 2
    assert counted == {
        "Features.<clinit>()": 1, "Features.table()": 1, "Features.main(String[])": 1,
        "Features.exceptions()": 1, "Features.thrower(int)": 12, "Features.mark()": 10,
        "Features.constructors()": 1, "Features$Base.<init>(Object, int)": 4,
        "Features$Derived.<init>(Object, int)": 1, "Features$Derived.<init>(int)": 1,
        "Features$Broken.<clinit>()": 1, "Features.locked(boolean)": 2,
        "Features.fibonacci(int)": 177, "Features.loopsToItsStart(long, double, String[][])": 1,
        "Features.switches(int, String)": 8, "Features$Square.<init>()": 1,
        "Features$Shape.compareTo(Features$Shape)": 1, "Features$Shape.corners()": 1,
        "Features$Isolated.<init>()": 2, "Plugin.<init>()": 2, "Plugin.run()": 2,
        "Features.\U0001d70b\u00e9()": 1, "Features.overflow()": 1}

    # No exception has left a timer open.
    marks = {row["path"]: row["calls"] for row in table("callpath", tmp_path, "--depth", 5)
             if row["path"].endswith("mark()")}
    assert marks == {
        f"{MAIN} => Features.exceptions() => Features.mark()": 4,
        f"{MAIN} => Features.constructors() => Features.mark()": 3,
        f"{MAIN} => Features.constructors() => Features$Derived.<init>(Object, int) => "
        "Features.mark()": 2,
        ".application => Features.overflow() => Features.mark()": 1}
    assert {(row["thread"], row["thread_name"]) for row in table("flat", tmp_path)} == {
        (0, "main"), (1, "a thread with a small stack")}


@pytest.mark.parametrize("pattern, expected", [
    ("Features.fib*,Plugin.run", {"Features.fibonacci(int)", "Plugin.run()"}),
    ("corners", {"Features$Shape.corners()"}),
    ("file:Plugin.java,-*.<init>", {"Plugin.run()"}),
    ("*table*", {"Features.table()"}),
])
def test_patterns(pattern, expected, tmp_path):
    profile(tmp_path, "Features", flags=[f"--functions={pattern}"])
    assert set(calls(tmp_path)) == expected


def test_tiny_hot_methods_are_switched_off_even_in_mid_recursion(tmp_path):
    assert profile(tmp_path, "Hot", flags=["--functions", "--throttle-below=1ms"]).stdout == \
        f"{400000 + 2**18}\n"
    counted = calls(tmp_path)
    assert all(100000 <= count < 120000 for name, count in counted.items()
               if name.startswith(("Hot.tiny", "Hot.tree")))
    assert "Hot.tiny(long)" in pprof("flat", tmp_path).stderr
    only(table("callpath", tmp_path), path=".application => Hot.main(String[]) => Hot.after()")


def test_switching_off_can_be_disabled(tmp_path):
    profile(tmp_path, "Hot", flags=["--functions", "--no-throttle"])
    assert calls(tmp_path) == {"Hot.main(String[])": 1, "Hot.after()": 1, "Hot.tiny(long)": 400000,
                               "Hot.tree(int)": 2**19 - 1}


@each_jvm
def test_the_jdks_methods_are_timed_when_they_are_named(java, tmp_path):
    (tmp_path / "chosen").write_text("include name Hot.after\n"
                                     "include name java.util.ArrayDeque.offerFirst\n"
                                     "include name java.util.concurrent.*SkipListMap.put\n")
    result = profile(tmp_path, "Hot", java=java, flags=["--functions", "--select=chosen"])
    assert (result.stdout, result.stderr) == ("662144\n", "")
    assert {row["path"].removeprefix(".application => Hot.after() => "): row["calls"]
            for row in table("callpath", tmp_path) if "after() =>" in row["path"]} == {
        "java.util.ArrayDeque.offerFirst(Object)": 5,
        "java.util.concurrent.ConcurrentSkipListMap.put(Object, Object)": 5}


@each_jvm
def test_thousands_of_real_classes_still_verify(java, tmp_path):
    words = ["-Xverify:all", "-XX:TieredStopAtLevel=1", "-cp", class_path("java/verifier"),
             "Verify", "jdk.compiler"]
    result = run(PROFRUN, "--functions=library:jdk.compiler", java, *words, cwd=tmp_path)
    assert int(result.stdout) > 1400 and result.stderr == ""


def test_named_modules_and_jars(tmp_path):
    for module, needs, body in [("tool", "exports tool;", "public static void work() {}"),
                                ("app", "requires tool;", "public static void main(String[] a) "
                                                          "{ tool.Main.work(); }")]:
        (tmp_path / "src" / module / module).mkdir(parents=True)
        (tmp_path / "src" / module / "module-info.java").write_text(f"module {module} {{{needs}}}")
        (tmp_path / "src" / module / module / "Main.java").write_text(
            f"package {module}; public class Main {{{body}}}")
    javac(tmp_path / "out", "--module-source-path", tmp_path / "src", "-m", "app,tool", java=NEWEST)
    shutil.make_archive(tmp_path / "my tool", "zip", tmp_path / "out/tool")
    (tmp_path / "my tool.zip").rename(tmp_path / "my tool.jar")
    main, work = "app.Main.main(String[])", "tool.Main.work()"
    for number, (pattern, expected) in enumerate([
            ("*", {main, work}), ("-library:app", {work}), ("-library:my tool.jar", {main})]):
        run(PROFRUN, f"--functions={pattern}", "-o", number, NEWEST, "-p", "out/app:my tool.jar",
            "-m", "app/app.Main", cwd=tmp_path)
        assert set(calls(tmp_path / str(number))) == expected


@pytest.mark.parametrize("start", ["exec ", ""])
def test_through_a_script_that_asks_for_the_version_first(start, tmp_path):
    script = tmp_path / "start"
    script.write_text(f"#!/bin/bash\n{JAVA} -version\n{start}{JAVA} -cp {class_path()} Manual\n")
    script.chmod(0o755)
    result = run(PROFRUN, "--functions", script, cwd=tmp_path, env={"JAVA_TOOL_OPTIONS": "-Xss2m"})
    assert "-Xss2m" in result.stderr and "profmpi:" not in result.stderr
    assert len(list(tmp_path.glob("*.prof"))) == 1
    assert only(table("flat", tmp_path), name="Manual.step(int)")["thread"] == 0
    assert not [name for name in calls(tmp_path) if "(" not in name and "step" not in name
                and name != "work" and "\u20ac" not in name]


def test_a_tree_that_was_moved_to_an_awkward_path(tmp_path):
    moved = tmp_path / "a b=c"
    for file in [PROFRUN, *BUILD.glob("lib/libprof*.so.1"), BUILD / "lib/profmpi/libprof-java.so"]:
        if "read" not in file.name:
            (moved / file.relative_to(BUILD)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, moved / file.relative_to(BUILD))
    command = [moved / "bin/profrun", "--functions", JAVA, "-cp", class_path(), "Manual"]
    run(*command[:2], "env", *command[2:], cwd=tmp_path)
    assert calls(tmp_path)["Manual.step(int)"] == 3
    (moved / "lib/profmpi/libprof-java.so").unlink()
    assert "install default-jdk-headless" in run(*command, cwd=tmp_path).stderr


def test_virtual_threads_are_left_alone_with_one_warning(tmp_path):
    if version_of(NEWEST) < 21:
        pytest.skip("needs Java 21 or later in /usr/lib/jvm")
    assert profile(tmp_path, "Virtual", java=NEWEST).stderr.count("virtual threads") == 1
    assert calls(tmp_path) == {"Virtual.main(String[])": 1, "Virtual.task()": 1, "manual": 1}


@pytest.mark.parametrize("word", ["-XX:+RecordDynamicDumpInfo", "@options"])
def test_a_jvm_that_would_refuse_the_agent_runs_without(word, tmp_path):
    (tmp_path / "options").write_text("-XX:+RecordDynamicDumpInfo\n")
    if version_of(NEWEST) < 17:
        pytest.skip("needs Java 17 or later in /usr/lib/jvm")
    result = run(PROFRUN, "--functions", NEWEST, word, "-version", cwd=tmp_path)
    assert "takes no agent beside -XX:+RecordDynamicDumpInfo" in result.stderr
