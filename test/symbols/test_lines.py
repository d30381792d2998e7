"""Functions, files and lines from each kind of build."""
import pytest

BUILDS = [
    "gcc -O0 -g", "gcc -O2 -g", "gcc -O2 -gdwarf-4", "gcc -O2 -gdwarf-2", "gcc -O2 -g1",
    "gcc -O2 -g -no-pie -fno-pie", "gcc -O2 -g -shared -fPIC", "gcc -O2 -g -fno-plt",
    "gcc -O2 -g -flto", "gcc -O2 -gdwarf-4 -flto", "gcc -O2 -g -gz", "gcc -O2 -g -gz=zlib-gnu",
    "gcc -O2 -g -gdwarf64", "gcc -O2 -g -gsplit-dwarf", "gcc -O2 -gdwarf-4 -gsplit-dwarf",
    "gcc -O2 -g -Wl,--build-id=none",
    "gcc -O2 -g -ffunction-sections -Wl,--gc-sections discarded.c",
    "gcc -O2 -gdwarf-4 -ffunction-sections -Wl,--gc-sections discarded.c",
    "clang -O0 -gdwarf-5", "clang -O2 -gdwarf-5", "clang -O2 -gdwarf-4",
    "clang -O2 -gline-tables-only", "clang -O2 -g -gsplit-dwarf",
    "clang -O2 -gdwarf-4 -gsplit-dwarf",
    "clang -O2 -g -ffunction-sections -Wl,--gc-sections discarded.c",
]


def check_sites(shop, program, **options):
    expected = {
        "MPI_Barrier": [shop.frame("main", "sites.c", "barrier")],
        "MPI_Recv": [shop.frame("receive", "sites.c", "recv")],
        "MPI_Abort": [shop.frame("exchange", "sites.c", "abort")],
        "MPI_Send": [shop.frame("send_one", "include/routines.h", "send"),
                     shop.frame("send_all", "sites.c", "send_one"),
                     shop.frame("exchange", "sites.c", "send_all")],
    }
    with shop.session(**options) as session:
        for routine, frames in expected.items():
            assert session.resolve(program, program.after(routine), routine) == ("", frames)


@pytest.mark.parametrize("compiler", BUILDS)
def test_lines_and_inlined_callers(shop, compiler):
    check_sites(shop, shop.build(f"{compiler} sites.c"))


def test_cold_part_is_named_after_its_function(shop):
    program = shop.build("gcc -O2 sites.c")
    address = program.after("MPI_Abort", inside=r"exchange\.cold")
    assert shop.resolve(program, address).frames == [("exchange", "", 0)]


@pytest.mark.parametrize("compiler", ["gcc -gdwarf-4", "gcc -gdwarf-5", "clang -gdwarf-4",
                                      "clang -gdwarf-5"])
@pytest.mark.parametrize("source", ["../sites.c", "{}/sites.c", ".././/include/../sites.c"])
def test_paths_are_full_and_plain(shop, compiler, source):
    shop.shell("mkdir objects",
               f"env -C objects {compiler} -O2 -c {source.format(shop.folder)} -o sites.o")
    check_sites(shop, shop.build("gcc objects/sites.o"))


def test_parent_of_a_linked_folder(shop):
    shop.shell("mkdir objects far", "ln -s ../objects far/link",
               f"env -C objects PWD={shop.folder}/far/link gcc -O2 -g -c ../sites.c")
    check_sites(shop, shop.build("gcc objects/sites.o"))


@pytest.mark.parametrize("version", [4, 5])
def test_mapped_folder_is_not_doubled(shop, version):
    program = shop.build(f"gcc -O2 -gdwarf-{version} -fdebug-prefix-map={shop.folder}=./a sites.c")
    frames = shop.resolve(program, program.after("MPI_Send")).frames
    assert [frame.file for frame in frames] == ["a/include/routines.h", "a/sites.c", "a/sites.c"]


@pytest.mark.parametrize("version", [4, 5])
def test_split_file_moved_missing_or_stale(shop, version):
    compile_unit = f"gcc -O2 -gdwarf-{version} -gsplit-dwarf -c"
    shop.shell(f"{compile_unit} sites.c", "mkdir kept", "mv sites.dwo kept")
    program = shop.build("gcc sites.o")
    from_skeleton = ("", [shop.frame("exchange", "include/routines.h", "send")])
    assert shop.resolve(program, program.after("MPI_Send"), pack=True) == from_skeleton
    shop.shell(f"{compile_unit} tails.c -o sites.o")
    assert shop.resolve(program, program.after("MPI_Send")) == from_skeleton
    check_sites(shop, program, search=["kept"])


@pytest.mark.parametrize("version", [4, 5])
def test_dwz_file(shop, version):
    program = shop.build(f"gcc -O2 -gdwarf-{version} sites.c")
    shop.shell("cp program twin", "dwz -m common.debug program twin")
    check_sites(shop, program)
    shop.shell("mkdir kept", "mv common.debug kept")
    answer = shop.resolve(program, program.after("MPI_Recv"), "MPI_Recv", pack=True)
    assert answer.frames[0].function == "receive"
    assert answer.frames[0].line == shop.frame("", "sites.c", "recv").line \
        or "needs the dwz file" in answer.problem
    check_sites(shop, program, search=["kept"])


@pytest.mark.parametrize("compiler", ["g++ -g", "g++ -gdwarf-4", "g++ -g -flto", "clang++ -g",
                                      "g++ -g -gsplit-dwarf"])
def test_cxx_names(shop, compiler):
    program = shop.build(f"{compiler} -O2 names.cpp")
    with shop.session() as session:
        share, wait, receive = (session.resolve(program, program.after(routine), routine).frames
                                for routine in ("MPI_Bcast", "MPI_Barrier", "MPI_Recv"))
    exchange = "grid::Halo::exchange(int)"
    template = "int grid::Halo::share<double>(double) const"
    assert share == [shop.frame(template, "names.cpp", "bcast"),
                     shop.frame(exchange, "names.cpp", "share")]
    parameters = "(int)" if "clang" in compiler else ""
    assert wait == [shop.frame(f"grid::(anonymous namespace)::Hidden::wait{parameters}",
                               "names.cpp", "barrier"),
                    shop.frame(exchange, "names.cpp", "wait")]
    assert receive == [shop.frame("grid::receive(int)", "names.cpp", "recv")]


@pytest.mark.parametrize("flags", ["-O0 -g", "-O2 -fno-inline -g", "-O2 -fno-inline -gdwarf-4"])
def test_fortran_names(shop, flags):
    program = shop.build(f"gfortran {flags} names.f90")
    with shop.session() as session:
        for function, routine in [("heat", "barrier"), ("solver::exchange", "send")]:
            answer = session.resolve(program, program.after(f"mpi_{routine}_"),
                                     f"MPI_{routine.title()}")
            assert answer == ("", [shop.frame(function, "names.f90", routine)])


def test_contained_fortran_procedure(shop):
    program = shop.build("gfortran -O2 -g -fPIC -shared names.f90")
    assert shop.resolve(program, program.after("mpi_recv_", inside="step"), "MPI_Recv").frames == [
        shop.frame("step::inner", "names.f90", "recv"), shop.frame("step", "names.f90", "inner")]


@pytest.mark.parametrize("command, symbol, function", [
    ("g++ names.cpp", "MPI_Recv", "grid::receive(int)"),
    ("gfortran names.f90", "mpi_send_", "solver::exchange"),
])
def test_names_from_the_symbol_table(shop, command, symbol, function):
    program = shop.build(command)
    answer = shop.resolve(program, program.after(symbol))
    assert answer.frames == [(function, "", 0)]
    assert "has no debug information" in answer.problem and "-g" in answer.problem
