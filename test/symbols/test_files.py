"""Binaries and debug files that were stripped, moved, rebuilt or replaced."""
import os

import pytest

WITH_AND_WITHOUT_ID = pytest.mark.parametrize("build_id", ["sha1", "none"])


def build(shop, flags=""):
    program = shop.build(f"gcc -O2 -g {flags} sites.c")
    return program, program.after("MPI_Recv")


def assert_line(shop, answer):
    assert answer == ("", [shop.frame("receive", "sites.c", "recv")])


def assert_offset(answer, address, reason):
    assert answer.frames == [(f"program+{address:#x}", "", 0)]
    assert reason in answer.problem


def split_off_debug_file(shop):
    shop.shell("objcopy --only-keep-debug program app.dbg",
               "objcopy --strip-all --add-gnu-debuglink=app.dbg program")
    return shop.binary(shop.folder / "program")


@WITH_AND_WITHOUT_ID
def test_debuglink(shop, build_id):
    _, address = build(shop, f"-Wl,--build-id={build_id}")
    program = split_off_debug_file(shop)
    assert_line(shop, shop.resolve(program, address))
    shop.shell("mkdir .debug", "mv app.dbg .debug")
    assert_line(shop, shop.resolve(program, address))
    shop.shell("mv .debug kept")
    assert_offset(shop.resolve(program, address), address, "has no debug information")
    assert_line(shop, shop.resolve(program, address, search=["kept"]))


@WITH_AND_WITHOUT_ID
def test_debug_file_of_another_build(shop, build_id):
    _, address = build(shop, f"-Wl,--build-id={build_id}")
    program = split_off_debug_file(shop)
    shop.build(f"gcc -O0 -g -Wl,--build-id={build_id} sites.c", "other")
    shop.shell("objcopy --only-keep-debug other app.dbg")
    assert_offset(shop.resolve(program, address), address, "app.dbg is not that of this build")


def test_debug_file_by_build_id_needs_no_binary(shop):
    program, address = build(shop, "-Wl,--build-id")
    folder = f"debug/.build-id/{program.build_id[:2]}"
    shop.shell(f"mkdir -p {folder}",
               f"objcopy --only-keep-debug program {folder}/{program.build_id[2:]}.debug",
               "rm program")
    assert_line(shop, shop.resolve(program, address, "MPI_Recv", search=["debug"]))


def test_system_debug_folder(shop):
    with open("/proc/self/maps") as maps:
        libc = shop.binary(next(line.split()[-1] for line in maps if "/libc." in line))
    name = f"{libc.build_id[:2]}/{libc.build_id[2:]}.debug"
    if not os.path.exists(f"/usr/lib/debug/.build-id/{name}"):
        pytest.skip("the C library's debug package is not installed")
    address = next(address for function, _, address in libc.calls if function.startswith("qsort_r"))
    answer = shop.resolve(libc, address)
    assert answer.frames[-1].function.endswith("qsort_r") and answer.frames[-1].line > 0


def test_stripped_library_names_only_what_its_symbols_cover(shop):
    program, address = build(shop, "-O0 -shared -fPIC -Wl,--build-id")
    shop.shell("strip program")
    assert shop.resolve(program, program.after("MPI_Send")).frames == [("exchange", "", 0)]
    # The private function follows the exported one.
    assert program.after("MPI_Send") < address
    assert_offset(shop.resolve(program, address), address, "has no debug information")


def test_unit_without_debug_information(shop):
    shop.shell("gcc -O2 -c sites.c")
    program = shop.build("gcc -g discarded.c sites.o")
    answer = shop.resolve(program, program.after("MPI_Recv"))
    assert answer.frames == [("receive", "", 0)] and "part of" in answer.problem


@WITH_AND_WITHOUT_ID
def test_rebuilt_binary(shop, build_id):
    program, address = build(shop, f"-Wl,--build-id={build_id}")
    shop.shell("mkdir kept", "cp -p program kept", "sed -i '1i\\\\' sites.c")
    build(shop, f"-Wl,--build-id={build_id}")
    shop.shell("sed -i 1d sites.c")
    assert_offset(shop.resolve(program, address), address, "was rebuilt")
    assert_line(shop, shop.resolve(program, address, search=["kept"]))


def test_build_id_outweighs_the_date(shop):
    program, address = build(shop, "-Wl,--build-id")
    os.utime(program.path, (1, 1))
    assert_line(shop, shop.resolve(program, address))


def test_binary_that_cannot_be_identified(shop):
    program, address = build(shop, "-Wl,--build-id=none")
    program.size = program.modified = 0
    assert_offset(shop.resolve(program, address), address, "--build-id")


@pytest.mark.parametrize("command, reason", [
    ("true", "is missing"), ("mkfifo program", "not an ELF file"),
    ("mkdir program", "not an ELF file"), ("cp sites.c program", "not an ELF file"),
    ("touch program", "not an ELF file"), ("ln -s program program", "cannot be read"),
    ("dd if=whole of=program bs=3000 count=1", "program"),
])
def test_something_else_at_the_path(shop, command, reason):
    program, address = build(shop)
    shop.shell("mv program whole", command)
    assert_offset(shop.resolve(program, address), address, reason)


@pytest.mark.parametrize("section", ["info", "abbrev", "line"])
def test_damaged_debug_information(shop, section):
    program, address = build(shop, "-Wl,--build-id")
    (shop.folder / "noise").write_bytes(bytes(range(256)))
    shop.shell(f"objcopy --update-section .debug_{section}=noise program")
    answer = shop.resolve(program, address, "MPI_Recv")
    assert answer.frames == [("receive", "", 0)] and answer.problem


@pytest.mark.parametrize("address", [0, 1, 1 << 40, (1 << 64) - 1])
def test_address_outside_the_code(shop, address):
    program, _ = build(shop)
    assert_offset(shop.resolve(program, address, "MPI_Recv"), address, "neither names nor lines")


def test_address_outside_any_module(shop):
    answer = shop.resolve(None, 0x7f00, "MPI_Recv")
    assert answer.frames == [("[unknown]+0x7f00", "", 0)] and "outside any" in answer.problem
