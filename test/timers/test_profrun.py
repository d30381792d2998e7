"""profrun, the settings, and where runs go."""
import concurrent.futures
import os
import re

import pytest

from support.build import LIB, PROFRUN
from support.commands import only, run, table
from support.mpi import PROF, compile_serial, messages, runs_in
from support.reader import read_run


def program():
    return compile_serial("timers/timers.c", *PROF, "-lm"), "changing_buffer"


def settings_of(folder):
    return {key[len("setting."):]: value for key, value in read_run(folder).keys.items()
            if key.startswith("setting.")}


def test_a_program_with_memory_sanitizer_runs_unmeasured(tmp_path):
    sanitized = compile_serial("timers/timers.c", *PROF, "-lm", "-rdynamic",
                               "-Wl,--defsym=__msan_init=main")
    [message] = messages(run(PROFRUN, sanitized, "changing_buffer", cwd=tmp_path))
    assert "MemorySanitizer" in message and runs_in(tmp_path) == []


def test_arguments_output_and_status_pass_through(tmp_path):
    result = run(PROFRUN, "bash", "-c", 'echo "$1"; exit 5', "bash", "--dir it's", cwd=tmp_path,
                 status=5)
    assert (result.stdout, result.stderr) == ("--dir it's\n", "")
    [folder] = runs_in(tmp_path)
    assert re.fullmatch(r"bash\.\d{8}-\d{6}\.[0-9a-f]{8}\.prof", folder.name)
    assert read_run(folder).keys["command"].endswith(r"""bash '--dir it'\''s'""")


def test_an_existing_preload_is_kept(tmp_path):
    result = run(PROFRUN, "printenv", "LD_PRELOAD", cwd=tmp_path, env={"LD_PRELOAD": "libm.so.6"})
    assert re.fullmatch(r"/.*/libprof\.so\.1:libm\.so\.6\n", result.stdout)


def test_a_script_around_the_program_makes_no_run_of_its_own(tmp_path):
    run(PROFRUN, "-o", "runs", "bash", "-c", 'cd /; "$@"; /bin/true; true', "bash", *program(),
        cwd=tmp_path)
    [folder] = runs_in(tmp_path / "runs")
    assert folder.name.startswith("timers.")


def test_a_script_that_changes_folder_keeps_every_relative_path(tmp_path):
    (tmp_path / "live").mkdir()
    result = run(PROFRUN, "bash", "-c", 'cd /; "$@"; true', "bash", *program(), cwd=tmp_path,
                 env={"PROFMPI_LIVE_DIR": "live"})
    assert not messages(result)
    assert settings_of(runs_in(tmp_path)[0])["live-dir"] == str(tmp_path / "live")


def test_a_file_on_the_reused_descriptor_is_left_alone(tmp_path):
    run(PROFRUN, "bash", "-c", 'exec 200>mine; "$@"; true', "bash", *program(), cwd=tmp_path)
    assert (tmp_path / "mine").read_bytes() == b""


def test_linked_and_preloaded_counts_once(tmp_path):
    assert run(PROFRUN, *program(), cwd=tmp_path).stderr == ""
    assert len(runs_in(tmp_path)) == 1
    assert only(table("flat", tmp_path), name="mixed")["calls"] == 2


def test_a_program_with_address_sanitizer_still_starts(tmp_path):
    sanitized = compile_serial("timers/timers.c", "-fsanitize=address", *PROF, "-lm")
    run("setarch", os.uname().machine, "-R", PROFRUN, sanitized, "recursion", cwd=tmp_path,
        env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert only(table("flat", tmp_path), name="descend")["calls"] == 7


def test_a_static_program_gets_a_message(tmp_path):
    static = compile_serial("timers/timers.c", "-static", "-DPROF_DISABLE", "-lm")
    [warning] = messages(run(PROFRUN, static, cwd=tmp_path))
    assert "linked statically" in warning


@pytest.mark.parametrize("arguments, status, text", [
    ([], 2, "name the program"),
    (["--conters", "x", "true"], 2, "did you mean --counters?"),
    (["--stack-depth", "many", "true"], 2, "a whole number from 1 to 128"),
    (["--stack-depth=0", "true"], 2, "a whole number from 1 to 128"),
    (["--enable=maybe", "true"], 2, "on or off"),
    (["-o"], 2, "needs a value"),
    (["-n", "4", "true"], 2, "mpiexec -n 4 profrun"),
    (["--config", "absent.conf", "true"], 2, "absent.conf: No such file"),
    (["./absent"], 127, "cannot run ./absent"),
    (["/etc/passwd"], 126, "Permission denied"),
])
def test_wrong_usage(tmp_path, arguments, status, text):
    [message] = messages(run(PROFRUN, *arguments, cwd=tmp_path, status=status))
    assert text in message
    assert runs_in(tmp_path) == []


def test_flag_beats_variable_beats_file(tmp_path):
    (tmp_path / "conf").write_text("stack-depth = 2\nmax-paths = 200\ncounters = cpu_time\n")
    run(PROFRUN, "--config", "conf", "--stack-depth", "4", "--no-collectives", *program(),
        cwd=tmp_path, env={"PROFMPI_STACK_DEPTH": 3, "PROFMPI_MAX_PATHS": 300})
    assert settings_of(tmp_path).items() >= {
        "dir": str(tmp_path), "counters": "cpu_time", "stack-depth": "4", "max-paths": "300",
        "enable": "on", "collectives": "off", "cycle-counter": "on"}.items()


@pytest.mark.parametrize("text", [
    "dir = my runs\nstack-depth = 5",
    "\ufeffdir=my runs\r\n\r\nSTACK_DEPTH\t=\t5  \r\n",
    "# settings\rdir: 'my runs' # here\rstack_depth 5 # deep\r",
    'export PROFMPI_DIR="my runs"\n  --stack-depth=\u00a05\n',
])
def test_config_files_as_people_write_them(tmp_path, text):
    (tmp_path / "conf").write_bytes(text.encode())
    assert run(*program(), cwd=tmp_path, env={"PROFMPI_CONFIG": "conf"}).stderr == ""
    assert settings_of(tmp_path / "my runs")["stack-depth"] == "5"


@pytest.mark.parametrize("env, content, text", [
    ({"PROFMPI_COUNTER": "x"}, b"", "did you mean PROFMPI_COUNTERS?"),
    ({"PROFMPI_CONFG": "x"}, b"", "did you mean PROFMPI_CONFIG?"),
    ({"PROFMPI_ENABLE": "perhaps"}, b"", "PROFMPI_ENABLE=perhaps is ignored"),
    ({}, b"\nstack-dept = 3", "conf:2: 'stack-dept' is not a setting and is ignored; did you mean "
                              "'stack-depth'?"),
    ({}, b"stack-depth = 1,5", "conf:1: stack-depth = '1,5' is ignored"),
    ({}, b"dir = 'open", "quotes"),
    ({}, "dir = x".encode("utf-16"), "save it as UTF-8"),
    ({}, b"#" * 70000, "64 KiB"),
], ids=range(8))
def test_a_bad_setting_is_named_and_the_run_goes_on(tmp_path, env, content, text):
    (tmp_path / "conf").write_bytes(content)
    [warning] = messages(run(PROFRUN, "--config=conf", *program(), cwd=tmp_path, env=env))
    assert text in warning
    assert only(table("flat", tmp_path), name="mixed")["calls"] == 2


@pytest.mark.parametrize("value", ["0", "OFF", "No", "false"])
def test_enable_off_writes_nothing(tmp_path, value):
    assert run(*program(), cwd=tmp_path, env={"PROFMPI_ENABLE": value}).stderr == ""
    run(PROFRUN, "-o", "runs", *program(), cwd=tmp_path, env={"PROFMPI_ENABLE": value})
    assert list(tmp_path.iterdir()) == []


def test_an_unusable_folder_falls_back(tmp_path):
    (tmp_path / "file").touch()
    [warning] = messages(run(*program(), cwd=tmp_path, env={"PROFMPI_DIR": "file/runs"}))
    [folder] = runs_in(tmp_path)
    assert "Not a directory" in warning and str(folder) in warning


def test_a_file_size_limit_does_not_end_the_job(tmp_path):
    result = run("bash", "-c", 'ulimit -f 0; exec "$@"', "bash", *program(), cwd=tmp_path,
                 env={"HOME": tmp_path})
    assert ["File too large" in warning for warning in messages(result)] == [True, True]
    assert runs_in(tmp_path) == []


def test_runs_started_at_once_stay_apart(tmp_path):
    command = program()
    with concurrent.futures.ThreadPoolExecutor(20) as pool:
        list(pool.map(lambda _: run(*command, cwd=tmp_path), range(20)))
    assert len({read_run(folder).ranks[0].pid for folder in runs_in(tmp_path)}) == 20


def test_the_binding_is_recorded(tmp_path):
    cpu = max(os.sched_getaffinity(0))
    run("taskset", "-c", cpu, *program(), cwd=tmp_path)
    process = read_run(tmp_path).ranks[0]
    assert process.host == os.uname().nodename
    assert process.attributes["cpus"] == str(cpu)
    nodes = [name[4:] for name in os.listdir(f"/sys/devices/system/cpu/cpu{cpu}")
             if name.startswith("node")]
    assert process.attributes["numa_nodes"] == "".join(nodes)
    assert 0 < process.timer_cost_ps < 10 ** 8


def test_the_runtime_needs_only_libc():
    needed = re.findall(r"NEEDED\s+(\S+)", run("objdump", "-p", LIB / "libprof.so.1").stdout)
    assert all(re.match(r"ld-|lib(c|dl|pthread)\.", name) for name in needed), needed
