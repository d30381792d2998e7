"""The program database, and the tables of `pprof source`."""
import json
import random
import shutil

import pytest

from support.commands import only, pprof, run, table, where
from support.profcc import PROGRAMS, needs_libclang, wrap, write
from support.source_database import FIXTURE, block, call, routine, unit

FILE = ("F", "/absent/a.c", 1)
CALLS = """\
main
main => count_down(int)
main => count_down(int) => count_down(int)
main => count_down(int) => helper()
main => count_down(int) => helper() => shared(int)
main => depth(int)
main => depth(int) => depth(int)
main => measure(Shape const&)
main => measure(Shape const&) => Shape::area() const
main => measure(Shape const&) => Square::area() const
main => measure(Shape const&) => Square::area() const => helper()
main => measure(Shape const&) => Square::area() const => helper() => shared(int)
main => compare(void const*, void const*)
main => main::{lambda at 27:18}
main => main::{lambda at 27:18} => shared(int)
main => Box<T>::get() const
Flat::Flat()
never_called()
never_called() => elsewhere()
never_called() => elsewhere() => never_called()
""".splitlines()


def column(name, *arguments, **options):
    return [row[name] for row in table("source", *arguments, **options)]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A program and its shared library, each with a static helper(), and a run."""
    folder = tmp_path_factory.mktemp("database") / "built"
    shutil.copytree(PROGRAMS / "database", folder)
    wrap("g++", "--source", "-c", "-fPIC", "-ffunction-sections", "shapes.cpp", cwd=folder)
    wrap("g++", "-shared", "shapes.o", "-o", "libshapes.so", cwd=folder)
    wrap("g++", "--loops", "-c", "main.cpp", cwd=folder)
    wrap("g++", "main.o", "-L.", "-lshapes", "-Wl,-rpath,$ORIGIN", "-o", "app", cwd=folder)
    run("./app", cwd=folder)
    return folder


def test_the_call_tree_of_the_stored_database():
    rows = table("source", FIXTURE)
    assert [row["path"] for row in rows] == CALLS
    assert [row["name"] for row in where(rows, mark="recursive")] == [
        "count_down(int)", "depth(int)", "never_called()"]
    assert {row["call"]: row["name"] for row in rows if row["call"] not in ("", "direct")} == {
        "virtual": "Shape::area() const", "override": "Square::area() const",
        "address": "compare(void const*, void const*)"}
    assert [(row["file"].rsplit("/")[-1], row["line"]) for row in where(rows, name="helper()")] == [
        ("main.cpp", 5), ("shapes.cpp", 3)]
    assert json.loads(pprof("source", FIXTURE, "--format", "json").stdout)[3]["path"] == [
        "main", "count_down(int)", "helper()"]


def test_parts_of_the_tree():
    assert column("path", FIXTURE, "--depth", 2) == [
        path for path in CALLS if path.count("=>") < 2]
    assert column("name", FIXTURE, "--subtree", "area") == [
        "Square::area() const", "helper()", "shared(int)"]
    assert column("path", FIXTURE, "--invert", "--subtree", "usleep")[-1] == \
        "usleep <= helper() <= count_down(int) <= main"


def test_classes_and_templates():
    assert [(row["path"], row["access"]) for row in table("source", "classes", FIXTURE)] == [
        ("Shape", ""), ("Shape => Polygon", "public"), ("Shape => Polygon => Square", "public"),
        ("Shape => Polygon => Square => Flat", "virtual private"), ("Box<T>", ""),
        ("std::runtime_error", ""), ("std::runtime_error => Flat", "public")]
    assert column("instance", "templates", FIXTURE) == [
        "Box<char>", "Box<int>", "Box<char>::get() const", "Box<int>::get() const",
        "int depth<2>(int)"]
    text = pprof("source", FIXTURE).stdout
    assert all(f"{title}\n" in text for title in ("Call tree", "Class tree", "Templates"))
    assert only(table("source", "sites", FIXTURE), name="qsort")["line"] == 26


@needs_libclang
def test_each_way_to_name_the_program_gives_the_same(built, tmp_path):
    run("ar", "rc", tmp_path / "all.a", "main.o", "shapes.o", cwd=built)
    wrap("g++", tmp_path / "all.a", "-Wl,--gc-sections", "-s", "-o", tmp_path / "lean", cwd=built)
    for words in ([], ["app", "libshapes.so"], ["main.o", "shapes.o", "app"], [tmp_path / "all.a"],
                  [tmp_path / "lean"]):
        assert column("path", *words, "--strict", cwd=built) == CALLS
    assert only(table("source", "app", cwd=built), name="measure(Shape const&)")["kind"] == \
        "declared"


@needs_libclang
def test_times_are_those_of_the_run(built):
    flat = {row["name"]: row for row in table("flat", built)}
    rows = table("source", "routines", built)
    for name, line, timer in [("helper()", 5, "helper() [main.cpp]"),
                              ("helper()", 3, "helper() [shapes.cpp]"),
                              ("count_down(int)", 16, "count_down(int)"),
                              ("loop at main.cpp:24", 24, "loop at main.cpp:24")]:
        row = only(rows, name=name, line=line)
        for key in ("calls", "excl_s", "incl_s"):
            assert row[key] == pytest.approx(flat[timer][key])
    assert only(rows, name="helper()", line=5)["excl_s"] >= 0.02
    # Its instances call each other.
    depth = only(rows, name="depth(int)")
    assert (depth["calls"], depth["incl_s"]) == (3, flat["int depth<2>(int)"]["incl_s"])
    assert only(rows, name="never_called()")["calls"] == ""
    assert sum(row["excl_s"] for row in table("source", "files", built)) == pytest.approx(
        flat["main"]["incl_s"])
    assert [row["calls"] for row in where(table("source", "templates", built), name="depth(int)")
            ] == [1, 1, 1]


@needs_libclang
def test_a_row_of_the_tree_has_its_callers_share(built):
    rows = table("source", built)
    assert [row["calls"] for row in where(rows, name="shared(int)")] == [1, 5, 1]
    outer, inner = where(rows, name="count_down(int)")
    assert (outer["calls"], inner["calls"]) == (1, 3)
    assert 0.02 <= inner["incl_s"] <= outer["incl_s"]
    assert only(rows, name="measure(Shape const&)")["calls"] == 5


@needs_libclang
def test_a_rebuilt_program_gives_no_wrong_lines(tmp_path):
    source = "template <class T> T one(T) { return 0; }\nint main() { return one(1); }\n"
    write(tmp_path, {"a.cpp": source})
    wrap("g++", "--source", "a.cpp", "-o", "app", cwd=tmp_path)
    for name in ("packed", "plain"):
        run("./app", cwd=tmp_path, env={"PROFMPI_DIR": name})
    assert table("pack", "--sources", "packed", cwd=tmp_path)[0]["sources"] == 1
    (tmp_path / "old").mkdir()
    for name in ("app", "a.cpp"):
        shutil.copy(tmp_path / name, tmp_path / "old")
    write(tmp_path, {"a.cpp": "int other() { return 0; }\n" + source})
    wrap("g++", "--source", "a.cpp", "-o", "app", cwd=tmp_path)

    assert "was rebuilt" in pprof("source", "plain", cwd=tmp_path, status=2).stderr
    assert {row["name"]: row["calls"] for row in
            table("source", "routines", "plain", "app", cwd=tmp_path)} == {
        "main": 1, "one(T)": "", "other()": ""}
    for words in (["packed"], ["plain", "--symbols", "old"]):
        assert column("line", *words, cwd=tmp_path) == [2, 1]
        assert column("text", "files", *words, cwd=tmp_path) == ["same"]
    assert column("text", "files", "plain", cwd=tmp_path) == ["changed"]


@needs_libclang
def test_a_callee_with_hooks_has_its_times(tmp_path):
    write(tmp_path, {"a.cpp": """extern "C" int plain(int);
int hooked(const char *);
int main() { return plain(0) + plain(0) + hooked(""); }
""", "b.cpp": """extern "C" int plain(int n) { return n; }
int hooked(const char *text) { return *text; }
"""})
    wrap("g++", "--functions", "-c", "b.cpp", cwd=tmp_path)
    wrap("g++", "--source", "a.cpp", "b.o", cwd=tmp_path)
    run("./a.out", cwd=tmp_path)
    assert [(row["name"], row["calls"]) for row in table("source", tmp_path)] == [
        ("main", 1), ("plain", 2), ("hooked(char const*)", 1)]


def test_namesakes_of_two_libraries_stay_apart(tmp_path):
    write(tmp_path, {name: unit(("F", f"/absent/{name}.c", 1), routine(1, "init"),
                                routine(key, name), call(1, 1))
                     for key, name in ((2, "a"), (3, "b"))})
    assert [(row["path"], row["file"]) for row in table("source", "a", "b", cwd=tmp_path)] == [
        ("a", "/absent/a.c"), ("a => init", "/absent/a.c"),
        ("b", "/absent/b.c"), ("b => init", "/absent/b.c")]


def test_a_long_chain_is_cut_and_says_so(tmp_path):
    links = range(1, 20000)
    write(tmp_path, {"app": unit(FILE, *(routine(key, f"f{key}") for key in links),
                                 *(call(key - 1, key + 1) for key in links))})
    result = pprof("source", "app", cwd=tmp_path)
    assert result.stdout.endswith("f500 [cut]\n") and "--subtree" in result.stderr


def test_names_stay_text(tmp_path):
    name = '=cmd("a,b")\x1b[2J\udcff'
    write(tmp_path, {"app": unit(FILE, routine(1, name))})
    assert column("name", "app", cwd=tmp_path) == [name]
    assert "\n\"'=cmd" in pprof("source", "app", "--format", "csv", cwd=tmp_path).stdout
    assert "\x1b" not in pprof("source", "app", cwd=tmp_path).stdout


GOOD = unit(FILE, routine(1, "good"), ("Z", "a later kind"), (*routine(2, "longer"), "more"))
OTHER = unit(FILE, routine(3, "other"))


@pytest.mark.parametrize("bad, warning", [
    (OTHER[:-3], "is damaged"), (OTHER.replace(b"other", b"otter"), "is damaged"),
    (OTHER[3:], "is damaged"), (block(b"?", version=2), "newer pprof"),
    (unit(routine(3, "no file"), call(7, 1), ("K", "1")), "3 malformed records")],
    ids=["cut", "changed", "headless", "newer", "malformed"])
def test_damage_is_named_and_the_rest_is_read(bad, warning, tmp_path):
    write(tmp_path, {"a.source": bad + GOOD})
    assert column("name", "a.source", cwd=tmp_path) == ["good", "longer"]
    assert warning in pprof("source", "a.source", "--strict", cwd=tmp_path, status=1).stderr


@needs_libclang
def test_a_damaged_object_never_gives_other_routines(built, tmp_path):
    whole, chance = (built / "main.o").read_bytes(), random.Random(1)
    start, names = whole.index(b"\x7fprofmpi"), column("name", "routines", built / "main.o")
    write(tmp_path, {"cut.o": whole[:-100]})
    assert column("name", "routines", tmp_path / "cut.o") == names
    for at in chance.sample(range(start, start + 600), 10):
        write(tmp_path, {"hurt.o": whole[:at] + bytes([whole[at] ^ 64]) + whole[at + 1:]})
        assert "is damaged" in pprof("source", tmp_path / "hurt.o", status=2).stderr


@pytest.mark.parametrize("words, text", [
    ([], "name the program"), (["/bin/true"], "profcc --source"), (["empty"], "profcc --source"),
    (["./absent"], "No such file"), (["clases", FIXTURE], "pprof source classes"),
    (["calls", "files", FIXTURE], "one thing at a time"), (["html", FIXTURE], "-o FOLDER"),
    (["files", FIXTURE, "--depth", 2], "`pprof source calls` does"),
    ([FIXTURE, "--subtree", "absent"], "nothing is called"), ([FIXTURE, 0], "no run"),
    (["routines", FIXTURE, "--sort", "nmae"], "did you mean 'name'")])
def test_wrong_usage_is_named(words, text, tmp_path):
    write(tmp_path, {"empty": ""})
    assert text in pprof("source", *words, cwd=tmp_path, status=2).stderr
