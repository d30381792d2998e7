"""The installed tree, after it was moved to a path with a space in it."""
import os
import re
import shlex
import shutil

import pytest

from support.build import BUILD, CONFIG, SOURCE
from support.commands import run
from support.mpi import first_mpi, messages

STENCIL = "share/profmpi/examples/stencil.c"


def make(*words):
    return run("make", f"BUILD={os.path.relpath(BUILD, SOURCE)}", *words, cwd=SOURCE)


def need(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    stage = tmp_path_factory.mktemp("installed")
    make("install", f"DESTDIR={stage}/stage")
    return (stage / f"stage{CONFIG['PREFIX']}").rename(stage / "moved tree")


def assert_profiles(prefix, folder, *command, name="relax"):
    assert messages(first_mpi().run(2, *command, cwd=folder)) == []
    assert name in run(prefix / "bin/profmpi", cwd=folder).stdout


def test_linking_and_profrun(prefix, tmp_path):
    mpi = first_mpi()
    assert sorted(path.name for path in prefix.iterdir()) == ["bin", "include", "lib", "share"]
    run(mpi.config("CC"), "-O2", "-c", prefix / STENCIL, env={"CPATH": prefix / "include"},
        cwd=tmp_path)
    run(mpi.config("CC"), "stencil.o", "-o", "linked", "-lprofmpi", cwd=tmp_path,
        env={"LIBRARY_PATH": prefix / "lib", "LD_RUN_PATH": prefix / "lib"})
    assert_profiles(prefix, tmp_path, "./linked")
    assert_profiles(prefix, tmp_path, prefix / "bin/profrun",
                    mpi.compile("mpi/job.c", "-DPROF_DISABLE"), name="MPI_Barrier")


def test_pkg_config(prefix, tmp_path):
    need("pkg-config")
    flags = run("pkg-config", "--cflags", "--libs", "profmpi",
                env={"PKG_CONFIG_PATH": prefix / "lib/pkgconfig"}).stdout
    run(first_mpi().config("CC"), "-O2", prefix / STENCIL, *shlex.split(flags), cwd=tmp_path)
    assert_profiles(prefix, tmp_path, "./a.out")


def test_cmake(prefix, tmp_path):
    need("cmake")
    run("cmake", SOURCE / "test/build", f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_C_FLAGS=-O2",
        f"-DMPI_C_COMPILER={first_mpi().config('CC')}", cwd=tmp_path)
    run("cmake", "--build", ".", cwd=tmp_path)
    assert_profiles(prefix, tmp_path, "./stencil")


def test_the_module_file(prefix):
    need("modulecmd")
    script = 'eval "$(modulecmd bash load profmpi)" && command -v profrun'
    assert run("bash", "-c", script, env={"MODULEPATH": prefix / "share/modulefiles"}
               ).stdout == f"{prefix}/bin/profrun\n"


@pytest.mark.parametrize("program", ["pprof", "profrun", "profcc", "profcxx", "proffc"])
def test_a_manual_page_has_every_option(prefix, program):
    need("groff")
    page = run("groff", "-man", "-Tascii", "-P-cbou", "-ww", prefix / f"share/man/man1/{program}.1")
    assert page.stderr == ""
    text = run(prefix / "bin" / program, "--help", *["--verbose"] * (program == "pprof")).stdout
    options = set(re.findall(r"--[a-z-]+", text))
    assert len(options) > 10 and options <= set(re.findall(r"--[a-z-]+", page.stdout))


COMPLETIONS = [("pprof callp", "callpath"), ("pprof heap --over", "--over-time"),
               ("pprof heap --by ho", "host"), ("pprof export --to pe", "perfetto"),
               ("profrun --stack", "--stack-depth"), ("profcc --fun", "--functions"),
               ("proffc -O2 --sel", "--select")]


@pytest.mark.parametrize("typed, completed", COMPLETIONS)
def test_completion_in_bash(prefix, typed, completed):
    script = """. "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
                function=$(complete -p "$1" | sed 's/.*-F //; s/ .*//')
                "$function" "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """
    words = typed.split()
    assert run("bash", "-c", script, prefix / "share/bash-completion/completions" / words[0],
               *words, env={"PATH": f"{prefix}/bin:{os.environ['PATH']}"}
               ).stdout == f"{completed}\n"


def test_completion_in_zsh(prefix, tmp_path):
    """Types each line and a tab into a real shell, whose commands print what they were given."""
    need("zsh")
    (tmp_path / ".zshrc").write_text(
        'fpath=($FUNCTIONS $fpath); autoload compinit; compinit -u -D\n'
        'accept-line() { print -r -- $BUFFER >>typed; BUFFER=; }; zle -N accept-line\n')
    script = """zmodload zsh/zpty; zpty shell zsh -d -i
                for line; do zpty -w shell "$line"$'\\t'; done
                repeat 600; do
                    zpty -rt shell >/dev/null; [[ -f typed && $(wc -l <typed) == $# ]] && break
                    sleep 0.05
                done"""
    run("zsh", "-c", script, "-", *(typed for typed, _ in COMPLETIONS), cwd=tmp_path,
        env={"ZDOTDIR": tmp_path, "FUNCTIONS": prefix / "share/zsh/site-functions",
             "PATH": f"{prefix}/bin:{os.environ['PATH']}"})
    assert [line.split()[-1] for line in (tmp_path / "typed").read_text().splitlines()] == [
        completed for _, completed in COMPLETIONS]


def test_uninstall_leaves_only_what_was_there(tmp_path):
    (tmp_path / "my tools/bin").mkdir(parents=True)
    (tmp_path / "my tools/bin/other").touch()
    for target in ("install", "uninstall"):
        make(target, f"PREFIX={tmp_path}/my tools", "UPDATE_LOADER=")
    assert [path.name for path in tmp_path.rglob("*")
            if not path.is_dir() or "profmpi" in path.name] == ["other"]


def test_the_recipe_for_spack_has_this_version():
    version = run(BUILD / "bin/pprof", "--version").stdout.split()[-1]
    assert f'version("{version}")' in (SOURCE / "share/spack/package.py").read_text()
