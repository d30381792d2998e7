"""What --functions and --source time."""
import re

import pytest

from support.commands import run, table
from support.functions import COUNTED, bare, calls_in, paths_in, sources_of, uftrace_calls
from support.profcc import PROGRAMS, STRICT, needs_libclang, run_and_count, timers, wrap, write

WAYS = ["--functions", pytest.param("--source", marks=needs_libclang)]
HARD_C = ("-Iinc", "-isystem", "vendor", "hard.c")


def build(compiler, folder, *arguments, cwd=None):
    folder.mkdir(exist_ok=True)
    result = wrap(compiler, *arguments, "-o", folder / "program", cwd=cwd or folder)
    assert result.stderr == ""
    return folder / "program"


@needs_libclang
@pytest.mark.parametrize("language, compiler", [("c", "gcc"), ("c++", "g++")])
def test_source_counts_as_hooks_and_uftrace_do(language, compiler, tmp_path):
    """The tests of patching hold that way to the same numbers."""
    line = ("-O2", "-g", "-pthread", *sources_of(language))
    for way in ("source", "functions"):
        run(build(compiler, tmp_path / way, f"--{way}", *line), cwd=tmp_path / way)
        assert calls_in(tmp_path / way) == COUNTED[language][1]
    assert paths_in(tmp_path / "source").items() <= paths_in(tmp_path / "functions").items()
    run(compiler, "-finstrument-functions", "-finstrument-functions-exclude-file-list=/usr/include",
        *line, "-o", "traced", cwd=tmp_path)
    assert uftrace_calls(tmp_path / "traced", tmp_path) == bare(calls_in(tmp_path / "source"))


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("way", WAYS)
def test_hard_c(way, compiler, tmp_path):
    folder = PROGRAMS / "c"
    text = "".join(path.read_text() for path in folder.rglob("*.[ch]"))
    expected = {name: int(count) for name, count in re.findall(r"/\* (\w+): (\d+) \*/", text)}
    if way == "--functions":
        expected["shares_a_block"] = 1
    program = build(compiler, tmp_path, way, "-O2", *STRICT, *HARD_C, cwd=folder)
    run(compiler, *HARD_C, "-o", tmp_path / "plain", cwd=folder)
    assert run(program, cwd=tmp_path).stdout == run(tmp_path / "plain").stdout
    assert timers(tmp_path) == expected


@needs_libclang
@pytest.mark.parametrize("compiler, standard", [("g++", "17"), ("clang++", "20")])
def test_hard_cxx_against_the_hooks(compiler, standard, tmp_path):
    outputs, counts = [], []
    for way in ("source", "functions"):
        program = build(compiler, tmp_path / way, f"--{way}", f"-std=c++{standard}", "-pedantic",
                        *STRICT, PROGRAMS / "cxx/hard.cpp")
        outputs.append(run(program, cwd=tmp_path / way).stdout)
        counts.append(timers(tmp_path / way))
    source, hooks = counts
    assert outputs[0] == outputs[1] and "[] { return 5; } 5" in outputs[0]
    assert not [name for name in hooks if re.match(r"(\S+ )?(std|__gnu_cxx)::", name)]
    for name, count in {"int twice<int>(int)": 2, "double twice<double>(double)": 1, "cube(int)": 1,
                        "int power<2>(int)": 1, "int geo::Ring<double>::first<int>() const": 1,
                        "geo::Ring<int>::Ring(int)": 2, "recovers(int)": 2, "plain": 1}.items():
        assert source[name] == count
    # Its initialiser throws before the body starts.
    hooks["(anonymous namespace)::Square::Square(int)"] -= 1
    assert source.items() <= hooks.items()
    # What the compiler wrote, and the lambda that a macro turns into a string.
    others = [name for name in hooks.keys() - source.keys()
              if not re.search(r"(\b\w+)(<\w+>)?::~?\1\(", name)]
    assert len(others) == 1 and "operator()() const" in others[0]


@needs_libclang
@pytest.mark.parametrize("flags, names", [
    (["-std=c++98"], ["T twice(T) [with T = int]", "T twice(T) [with T = long int]"]),
    (["-std=c++11"], ["int twice<int>(int)", "long twice<long>(long)"]),
    (["-fno-rtti", "-fno-exceptions"], ["T twice(T) [with T = int]",
                                        "T twice(T) [with T = long int]"]),
])
def test_older_and_smaller_cxx(flags, names, tmp_path):
    write(tmp_path, {"a.cpp": """template <class T> T twice(T n) { return n + n; }
#if __cplusplus == 201103L
constexpr int only_a_return(int n) { return n; }
#endif
int main() { return twice(0) + static_cast<int>(twice(0L)); }
"""})
    build("g++", tmp_path, "--source", "-pedantic", "-Wold-style-cast", *STRICT, *flags, "a.cpp")
    assert run_and_count(tmp_path) == dict.fromkeys(["main", *names], 1)


@needs_libclang
def test_types_that_a_template_leaves_open(tmp_path):
    write(tmp_path, {"a.cpp": """template <class T> struct Box { Box(T v) : value(v) {} T value; };
template <class T> T open(T n)
{
    auto copy = n, *pointer = &copy;
    decltype(auto) same = *pointer;
    Box box(same);
    const auto &[value] = box;
    return value;
}
auto brief(auto n) { return n; }
int main() { return open(0) + brief(0); }
"""})
    build("g++", tmp_path, "--source", "-std=c++20", "a.cpp")
    assert run_and_count(tmp_path) == dict.fromkeys(
        ["main", "int open<int>(int)", "auto brief<int>(int)", "Box<int>::Box(int)"], 1)


@needs_libclang
def test_lambdas_in_a_type_and_in_a_capture(tmp_path):
    write(tmp_path, {"a.cpp": """using Same = decltype([](int n) { return n; });
int main()
{
    auto named = [](short n) { return n; };
    auto outer = [named, inner = [](char n) { return n; }] { return inner(0) + inner(named(0)); };
    return Same()(0) + outer();
}
"""})
    build("g++", tmp_path, "--source", "-std=c++20", "a.cpp")
    assert run_and_count(tmp_path) == {
        "main": 1, "<lambda(int)>": 1, "main::{lambda(short)#1}::operator()(short) const": 1,
        "main::{lambda(char)#2}::operator()(char) const": 2,
        "main::{lambda()#3}::operator()() const": 1}
    assert "main => main::{lambda at 5:34}" in [row["path"] for row in table("source", tmp_path)]


@needs_libclang
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_headers_that_each_compiler_has_its_own_of(compiler, tmp_path):
    headers = "float iso646 limits stdalign stdatomic stdbool stdnoreturn tgmath unwind".split()
    if compiler == "gcc":
        headers.append(run("gcc", "-print-file-name=include").stdout.strip() + "/omp")
    write(tmp_path, {"a.c": "".join(f"#include <{name}.h>\n" for name in headers) + """
_Static_assert(__STDC_HOSTED__, "");
int main(void)
{
    static atomic_size_t count;
    atomic_fetch_add(&count, 1);
    return (int)fabs((double)atomic_load(&count)) - 1;
}
"""})
    build(compiler, tmp_path, "--source", "a.c")
    assert run_and_count(tmp_path) == {"main": 1}


@needs_libclang
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_c89_as_windows_saves_it(compiler, tmp_path):
    old = """\ufeff#include \\
"old.h"
#define DEFINE(name) \\
int name(void) { return 0; }
DEFINE(made)
int add(a, b)
int a, b;
{
    int sum = a, class;
    for (class = 0; class < b; class++) sum++;
    return sum; /* \u00e9 */
}
int main(void) { return add(1, 2) - 3 + made() + __LINE__ - 13 + header(); }"""
    write(tmp_path, {"old.c": old.replace("\n", "\r\n"),
                     "old.h": b"/* \xe9 */\r\nstatic int header(void){return __LINE__ - 2;}"})
    build(compiler, tmp_path, "--loops", "-std=c89", "-pedantic", "-Wno-newline-eof", *STRICT,
          "-Wdeclaration-after-statement", "old.c")
    assert run_and_count(tmp_path) == dict.fromkeys(
        ["main", "add", "made", "header", "loop at old.c:10"], 1)


@needs_libclang
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_loops(compiler, tmp_path):
    source = PROGRAMS / "c/loops.c"
    planted = {f"loop at loops.c:{number}": found[1]
               for number, line in enumerate(source.read_text().splitlines(), 1)
               if (found := re.search(r"/\* (\d+|untimed) \*/", line))}
    result = wrap(compiler, "--loops", "--explain", "-O2", "-fopenmp", *STRICT, source,
                  cwd=tmp_path)
    run(compiler, "-fopenmp", source, "-o", "plain", cwd=tmp_path)
    assert run("./a.out", cwd=tmp_path).stdout == run(tmp_path / "plain").stdout
    assert {name: str(calls) for name, calls in timers(tmp_path).items() if " at " in name} == {
        name: calls for name, calls in planted.items() if calls != "untimed"}
    assert {f"loop at {place}" for place in re.findall(r"(loops.c:\d+): the loop", result.stderr)
            } == {name for name, calls in planted.items() if calls == "untimed"}


@needs_libclang
def test_chosen_loops_and_statements(tmp_path):
    write(tmp_path, {"a.c": """int sum;
void chosen(void) { for (int i = 0; i < 2; i++) sum++; }
int main(void)
{
    int declared = 3;
    for (int i = 0; i < declared; i++)
        if (i > 0)
            chosen();
        else
            sum += 2;

    return sum - 6;
}
"""})
    chosen = [f"--statement=a.c:{line}" for line in (5, 8, 10, 11, 12)]
    result = wrap("gcc", "--loops=cho*", *chosen, "--statement", "other.c:3", "a.c", "-o",
                  "program", cwd=tmp_path)
    assert run_and_count(tmp_path) == {
        "main": 1, "chosen": 2, "loop at a.c:2": 2, "statement at a.c:8": 2,
        "statement at a.c:10": 1, "statement at a.c:12": 1}
    declaration, nothing = result.stderr.splitlines()
    assert "a.c:5" in declaration and "declaration" in declaration and "a.c:11" in nothing
    assert "main => statement at a.c:8 => chosen => loop at a.c:2" in paths_in(tmp_path)


SELECTED = {
    "a.cpp": """#include "small/tiny.h"
template <class T> struct Box { static int get() { return tiny(); } };
int step() { return Box<int>::get() + Box<char>::get(); }
int timestep() { return step(); }
int main() { return timestep(); }
""", "small/tiny.h": "inline int tiny() { return 0; }\n"}


@pytest.mark.parametrize("way, compiler", [("--functions", "g++"), ("--functions", "clang++"),
                                           pytest.param("--source", "g++", marks=needs_libclang)])
@pytest.mark.parametrize("rules, names", [
    ("exclude file small/\r\nexclude name step\r\nexclude name Box<char>::get\r\n",
     ["main", "timestep()", "Box<int>::get()"]),
    ("include name Box<char>::*\ninclude file tiny.h", ["Box<char>::get()", "tiny()"]),
])
def test_the_selection_file_needs_no_repeating_at_run_time(way, compiler, rules, names, tmp_path):
    write(tmp_path, {**SELECTED, "the rules": rules})
    build(compiler, tmp_path, way, "--select", "the rules", "a.cpp")
    (tmp_path / "the rules").unlink()
    assert sorted(run_and_count(tmp_path)) == sorted(names)


@pytest.mark.parametrize("way, compiler", [("--functions", "g++"), ("--functions", "clang++"),
                                           pytest.param("--source", "g++", marks=needs_libclang)])
def test_an_excluded_file_gets_no_calls(way, compiler, tmp_path):
    write(tmp_path, {**SELECTED, "rules": "exclude file tiny.h"})
    wrap(compiler, way, "--select=rules", "-S", "-MMD", "a.cpp", cwd=tmp_path)
    calls = re.findall(r"call.*(?:func_enter|auto_enter)", (tmp_path / "a.s").read_text())
    assert len(calls) == 5
    assert (tmp_path / "a.d").read_text().replace("\\", "").split()[1:] == ["a.cpp", "small/tiny.h"]


@needs_libclang
def test_a_namesake_has_its_file_even_if_only_one_is_called(tmp_path):
    helper = "static int helper(void) { return 0; }\n"
    write(tmp_path, {"a.c": helper + "int main(void) { return helper(); }\n",
                     "b.c": helper + "int other(void) { return helper(); }\n"})
    build("gcc", tmp_path, "--source", "a.c", "b.c")
    assert run_and_count(tmp_path) == {"main": 1, "helper [a.c]": 1}
