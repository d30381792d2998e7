"""Programs with planted allocations, read through pprof."""
import ctypes.util
import platform
import shutil

import pytest

from support.build import PROFRUN
from support.commands import only, pprof, run, table, where
from support.heap_streams import count_frees_by_address, heap_chunks, read_heap
from support.mpi import PROF, compile_serial, compile_with, line_of, messages, runs_in

MIB = 1 << 20
WITH_TIMERS = ("-D_GNU_SOURCE", "-w", "-ldl", *PROF)
SHARED = ("-shared", "-fPIC")
JEMALLOC = ctypes.util.find_library("jemalloc")
FORMS = {"malloc": 1001, "calloc": 1002, "realloc of nothing": 1003, "reallocarray": 1004,
         "posix_memalign": 1005, "aligned_alloc": 1024, "memalign": 1007, "valloc": 1008,
         "no bytes": 0, "strdup": len("forms") + 1}
OPERATORS = {"plain": 2001, "array": 2002, "nothrow": 2003, "aligned": 2048, "aligned array": 2304,
             "vector": 8000}


def planted(*flags):
    return compile_serial("heap/planted.c", "-D_GNU_SOURCE", "-w", "-DPROF_DISABLE", "-ldl", *flags)


def sites_of(folder, *command, **options):
    result = run(PROFRUN, "--heap", *command, cwd=folder, **options)
    assert not messages(result)
    return table("heap", "--by", "site", "--strict", folder)


def preloading(allocator):
    if allocator == "jemalloc" and not JEMALLOC:
        pytest.skip("libjemalloc2 is not installed")
    own = compile_serial("heap/allocator.c", "-D_GNU_SOURCE", "-fno-builtin", *SHARED)
    return {"LD_PRELOAD": {"libc": "", "jemalloc": JEMALLOC, "own": own}[allocator]}


def at(sites, marker):
    return only(sites, line=line_of("heap/planted.c", f"/* {marker} */"))


@pytest.mark.parametrize("allocator", ["libc", "jemalloc", "own"])
def test_every_form_balances(tmp_path, allocator):
    result = run(PROFRUN, "--heap", planted(), "forms", cwd=tmp_path, env=preloading(allocator))
    assert ("own malloc" in result.stdout) == (allocator == "own")
    sites = where(table("heap", "--by", "site", tmp_path), function="every_form")
    assert len(sites) == len(FORMS)
    for marker, size in FORMS.items():
        row = at(sites, marker)
        assert (row["owner"], row["allocs"], row["bytes"], row["leaked_bytes"]) == \
            ("user", 1, size, 0), marker
    assert only(table("heap", tmp_path))["peak_mapped_bytes"] == 0


@pytest.mark.parametrize("allocator", ["libc", "jemalloc", "own"])
def test_realloc_that_fails_grows_or_frees(tmp_path, allocator):
    sites = sites_of(tmp_path, planted(), "resizes", env=preloading(allocator))
    first, grown = at(sites, "first size"), at(sites, "grown")
    assert (first["allocs"], first["bytes"], first["peak_bytes"]) == (2, 10 * MIB + 100, 0)
    assert (grown["allocs"], grown["peak_bytes"]) == (2, 30 * MIB)
    assert not any(row["leaked_bytes"] for row in where(sites, function="resize_from"))


def test_nothing_of_the_profiler_is_counted(tmp_path):
    run(PROFRUN, "--heap", "--threads", "--files", "--counters", "cpu_time", planted(), "forms",
        cwd=tmp_path)
    row = only(table("heap", tmp_path))
    assert (row["peak_bytes"], row["allocs"], row["leaked_bytes"]) == \
        (sum(FORMS.values()), len(FORMS) + 2, 0)


def test_jemalloc_stays_in_use(tmp_path):
    result = run(PROFRUN, "--heap", planted(), "multitude", cwd=tmp_path,
                 env={**preloading("jemalloc"), "MALLOC_CONF": "stats_print:true"})
    small = next(line.split() for line in result.stderr.splitlines() if line.startswith("small:"))
    assert int(small[2]) >= 900000
    row = only(table("heap", "--by", "routine", tmp_path), name="multitude")
    assert (row["peak_bytes"], row["leaked_bytes"]) == (900000 // 40 * 820, 0)


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_a_sanitizer_stays_in_use(tmp_path, sanitizer):
    # Older sanitizer runtimes fail at random under the address randomisation of newer kernels.
    command = ["setarch", platform.machine(), "-R"]
    program = planted(f"-fsanitize={sanitizer}")
    options = {"env": {"ASAN_OPTIONS": "detect_leaks=0"}, "cwd": tmp_path}
    if run(*command, program, "phases", status=None, **options).returncode:
        pytest.skip("sanitizers do not work here")
    run(*command, PROFRUN, "--heap", program, "phases", **options)
    assert only(table("heap", "--by", "routine", tmp_path), name="spike")["bytes"] == 50 * MIB


def test_a_leak_checker_still_finds_leaks(tmp_path):
    command = ["setarch", platform.machine(), "-R"]
    program = planted("-fsanitize=leak")
    alone = run(*command, program, "lose", status=None)
    if "3333 byte(s) leaked" not in alone.stderr:
        pytest.skip("the leak sanitizer does not work here")
    assert "3333 byte(s) leaked" in run(*command, PROFRUN, "--heap", program, "lose", cwd=tmp_path,
                                        status=alone.returncode).stderr


def test_another_thread_may_hold_the_loader_s_lock(tmp_path):
    if tuple(map(int, platform.libc_ver()[1].split("."))) < (2, 35):
        pytest.skip("glibc before 2.35 cannot find a module without that lock")
    row = only(sites_of(tmp_path, planted(), "locked_loader"), function="innermost")
    assert (row["bytes"], row["stacks"]) == (3000, 2)


def test_an_allocator_inside_the_program_is_named(tmp_path):
    allocator = compile_serial("heap/allocator.c", "-c", "-fno-builtin", "-DWITHOUT_DLSYM")
    result = run(PROFRUN, "--heap", planted(allocator), "forms", cwd=tmp_path)
    assert "own malloc" in result.stdout and "malloc of its own" in messages(result)[0]
    assert "malloc of its own" in pprof("heap", tmp_path, status=2).stderr


@pytest.mark.parametrize("way", ["libc", "jemalloc", "own", "static", "plugin", "own plugin",
                                 "clang"])
def test_operators(tmp_path, way):
    if way == "clang" and not shutil.which("clang++"):
        pytest.skip("clang is not installed")
    flags = {"own": ["-DOWN_OPERATORS"], "static": ["-static-libstdc++"], "plugin": SHARED,
             "own plugin": ["-DOWN_OPERATORS", *SHARED]}
    program = compile_with("clang++" if way == "clang" else "c++", "heap/operators.cpp", "-O2",
                           "-w", "-std=c++17", *flags.get(way, []))
    command = [planted(), "plugins", program] if "plugin" in way else [program]
    result = run(PROFRUN, "--heap", *command, cwd=tmp_path,
                 env=preloading("jemalloc" if way == "jemalloc" else "libc"))
    assert ("own new" in result.stdout) == ("own" in way)
    sites = [row for row in table("heap", "--by", "site", tmp_path)
             if row["file"].endswith("operators.cpp")]
    source = "heap/operators.cpp"
    for marker, size in OPERATORS.items():
        line = line_of(source, "// aligned array") - 1 if marker == "aligned" else \
            line_of(source, f"// {marker}")
        row = only(sites, line=line)
        assert row["function"].startswith("every_form"), marker
        assert (row["allocs"], row["bytes"], row["leaked_bytes"]) == (1, size, 0), marker
    texts = only(sites, line=line_of(source, "texts[i] ="))
    assert (texts["allocs"], texts["leaked_bytes"]) == (200, 0)
    if way in ("libc", "own", "clang"):
        assert only(table("heap", tmp_path))["leaked_bytes"] == 0


@pytest.fixture(scope="module")
def phases(tmp_path_factory):
    folder = tmp_path_factory.mktemp("phases")
    run(PROFRUN, "--heap", compile_serial("heap/planted.c", *WITH_TIMERS), "phases",
        cwd=folder)
    return folder


def test_the_peak_is_exact_and_timed(phases):
    row = only(table("heap", phases))
    assert (row["peak_bytes"], row["user_bytes"], row["mpi_bytes"]) == (80 * MIB, 80 * MIB, 0)
    assert (row["allocs"], row["leaked_bytes"]) == (700005, 3333)
    assert 0.3 <= row["peak_s"] <= only(table("nodes", phases))["wall_s"] - 0.05
    assert 30 * MIB < row["peak_resident_bytes"] < 70 * MIB
    assert read_heap(runs_in(phases)[0], 0).items() <= row.items()


def test_sites_at_the_peak_at_a_time_leaking_and_churning(phases):
    def listed(column, *options):
        return [(row["function"], row[column]) for row in table("heap", phases, *options)
                if row[column]]
    assert listed("peak_bytes", "--by", "site") == [("spike", 50 * MIB), ("early_block", 30 * MIB)]
    before_spike = only(table("heap", phases))["peak_s"] - 0.1
    assert listed("live_bytes", "--at", before_spike) == [("early_block", 30 * MIB)]
    assert listed("leaked_blocks", "--leaks") == [("leak", 3)]
    [(function, count), *_] = listed("short_lived", "--churn")
    assert function == "churn" and 699990 < count <= 700000
    spike = at(table("heap", "--by", "site", phases), "the spike")
    assert spike["stack"].startswith("spike at planted.c") and " <= main at" in spike["stack"]
    assert only(table("heap", "--by", "path", phases),
                path=".application => solve")["bytes"] == 50 * MIB
    assert only(table("heap", "--skip", "spike", phases), function="phases")["bytes"] == 50 * MIB


def test_a_threshold_keeps_totals_exact(tmp_path):
    sites = sites_of(tmp_path, "--heap-threshold", 1005, planted(), "forms")
    assert sorted(row["bytes"] for row in sites if row["line"]) == [1005, 1007, 1008, 1024, 4096]
    assert only(sites, line="")["function"] == "(blocks below the threshold)"
    assert only(table("heap", tmp_path))["peak_bytes"] == sum(FORMS.values())


def test_a_depth_of_one_still_reaches_the_program(tmp_path):
    row = at(sites_of(tmp_path, "--heap-depth", 1, planted(), "forms"), "strdup")
    assert "main" not in row["stack"]


def test_more_blocks_than_the_table_holds(tmp_path):
    row = only(sites_of(tmp_path, planted(), "multitude"))
    assert (row["allocs"], row["peak_bytes"], row["leaked_bytes"]) == (900000, 22500 * 820, 0)


def test_the_table_grows_so_that_few_blocks_need_their_address(tmp_path):
    sites = sites_of(tmp_path, planted(), "crowd")
    row = only(sites, function="gather")
    assert (row["allocs"], row["peak_bytes"], row["leaked_bytes"]) == (800000, 80000 * 55, 0)
    [folder] = runs_in(tmp_path)
    assert count_frees_by_address(folder) < 50000


def test_frees_on_another_thread_keep_their_order(tmp_path):
    row = only(sites_of(tmp_path, planted(), "handover"), function="produce")
    assert (row["allocs"], row["peak_bytes"], row["leaked_bytes"]) == (9000, 10**7, 0)
    points = table("heap", "--over-time", "--points", 10**6, tmp_path)
    assert {point["bytes"] // 50000 for point in points} == {0, 2, 20, 200}


def test_threads_that_trade_blocks_or_live_briefly(tmp_path):
    sites = sites_of(tmp_path, planted(), "threads")
    trade, brief = only(sites, function="trade"), only(sites, function="brief")
    assert (trade["allocs"], trade["bytes"], trade["leaked_bytes"]) == (160000, 80000 * 200100, 0)
    assert (brief["allocs"], brief["leaked_bytes"]) == (1500, 15000)
    [folder] = runs_in(tmp_path)
    assert len({chunk.number for chunk in heap_chunks(folder)}) <= 7
    assert read_heap(folder, 0).items() <= only(table("heap", folder)).items()


def test_mappings_are_counted_apart(tmp_path):
    assert at(sites_of(tmp_path, planted(), "mappings"), "mapped")["mapped_bytes"] == 64 * MIB
    row = only(table("heap", tmp_path))
    assert (row["peak_bytes"], row["peak_mapped_bytes"]) == (200 * MIB, 96 * MIB)
    assert table("heap", "--over-time", tmp_path)[-1]["mapped_bytes"] == 16 * MIB


@pytest.mark.parametrize("flags", [["-O0"], [], ["-fno-omit-frame-pointer", "-no-pie"]])
def test_odd_frames(tmp_path, flags):
    if platform.machine() != "x86_64":
        pytest.skip("only x86-64 has its unwind tables read")
    run(PROFRUN, "--heap", planted(*flags), "odd_frames", cwd=tmp_path)
    stacks = {row["bytes"] // row["allocs"]: [frame.split(" at ")[0].split(".")[0]
                                              for frame in row["stack"].split(" <= ")]
              for row in table("heap", "--by", "stack", tmp_path)}
    for size, caller in [(1, "with_alloca"), (20, "realigned")]:
        assert stacks[size] == ["innermost", caller, "odd_frames", "run_case", "main"]
    assert stacks[300][:2] == ["innermost", "handler"]
    assert stacks[300][-4:] == ["interrupted", "odd_frames", "run_case", "main"]
    assert stacks[4000][:2] == ["innermost", "coroutine"]
    assert stacks[50000] == ["innermost", "misleading"]


def test_a_small_stack_is_enough(tmp_path):
    sites = sites_of(tmp_path, planted("-Wl,-z,now"), "small_stack")
    assert only(sites, function="allocate_at_random")["allocs"] == 900000


def plugin(name, frame):
    return compile_serial("heap/plugin.c", *SHARED, f"-DNAME={name}", f"-DFRAME={frame}")


def test_plugins_that_take_each_other_s_place(tmp_path):
    first, second = plugin("first", 1000), plugin("other", 3000)
    sites = sites_of(tmp_path, planted(), "plugins", first, second, first)
    for function, allocs, size in [("first", 2, 1000), ("other", 1, 3000)]:
        row = only(sites, function=function)
        assert (row["allocs"], row["bytes"]) == (allocs, allocs * size)
        assert " <= enter at" in row["stack"] and " <= main at" in row["stack"]


def test_allocations_before_our_constructor(tmp_path):
    sites = sites_of(tmp_path, planted("-Wl,--no-as-needed", plugin("first", 1000)), "forms")
    early = where(sites, function="at_load")
    assert sum(row["allocs"] for row in early) == 5002
    assert sum(row["leaked_bytes"] for row in early) == 777


def test_children_and_scripts_write_nothing(tmp_path):
    sites = sites_of(tmp_path, planted(), "children")
    assert len(runs_in(tmp_path)) == 1 and not where(sites, function="allocate_in_child")
    assert only(sites, function="innermost")["bytes"] == 3000

    (tmp_path / "script").mkdir()
    program = compile_serial("heap/planted.c", *WITH_TIMERS)
    sites = sites_of(tmp_path / "script", "bash", "-c", f"ls / | sort; {program} phases; ls /")
    assert len(runs_in(tmp_path / "script")) == 1
    assert {row["function"] for row in sites} == {"early_block", "spike", "churn", "leak"}


def test_a_killed_process_keeps_its_profile_and_has_no_leaks(tmp_path):
    run(PROFRUN, "--heap", planted(), "killed", cwd=tmp_path, status=-9)
    row = only(table("heap", tmp_path))
    assert (row["peak_bytes"], row["allocs"]) == (5 * MIB, 700005) and "killed" in row["status"]
    for options in [[], ["--leaks"]]:
        result = pprof("heap", tmp_path, *options)
        assert "Leaked" not in result.stdout and "need not be a leak" in result.stderr


def test_stacks_are_packed(tmp_path):
    program = shutil.copy(planted(), tmp_path)
    run(PROFRUN, "--heap", program, "odd_frames", cwd=tmp_path)
    pprof("pack", tmp_path)
    (tmp_path / "planted").unlink()
    assert "with_alloca at planted.c" in pprof("heap", "--by", "stack", "--format", "csv",
                                               tmp_path).stdout


def test_a_run_without_a_heap_says_how_to_get_one(tmp_path):
    run(PROFRUN, planted(), "forms", cwd=tmp_path)
    assert "profrun --heap" in pprof("heap", tmp_path, status=2).stderr
