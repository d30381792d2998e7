"""Storing answers and sources in a run."""
import contextlib
import errno
import os
import struct

import pytest
import xxhash


@pytest.fixture
def program(shop):
    return shop.build("gcc -O2 -g -Wl,--build-id sites.c")


def packed(shop):
    return shop.run / "symbols.pmpi"


def receive(shop):
    return "", [shop.frame("receive", "sites.c", "recv")]


def chunk(kind, payload, version=1):
    header = b"\x89PROFMPI" + struct.pack("<4H4I3Q", version, kind, 0, 0, 0xffffffff, 0xffffffff, 0,
                                          len(payload), 0, 0, xxhash.xxh64_intdigest(payload))
    header += struct.pack("<Q", xxhash.xxh64_intdigest(header))
    return header + payload + bytes(-len(payload) % 8)


def encode(*values):
    """Numbers as uints and all else as texts, as docs/format.md says."""
    out = b""
    for value in values:
        if isinstance(value, int):
            rest = value >> 7
            out += bytes([value & 127 | 128]) + encode(rest) if rest else bytes([value])
        else:
            data = value if isinstance(value, bytes) else os.fsencode(value)
            out += encode(len(data)) + data
    return out


def module_row(program):
    return encode(program.path, bytes.fromhex(program.build_id), program.size, program.modified)


def test_file_is_as_documented(shop, program):
    address, source = program.after("MPI_Recv"), shop.folder / "sites.c"
    with shop.session() as session:
        session.resolve(program, address, "MPI_Recv")
        assert session.pack(sources=True) == (0, 1, 0, 1, 0)
    answer = encode(address, "MPI_Recv", 4, "", 1, *shop.frame("receive", "sites.c", "recv"))
    assert packed(shop).read_bytes() == (
        chunk(4, encode(source, source.stat().st_mtime_ns, source.read_bytes()))
        + chunk(3, module_row(program) + answer))


@pytest.mark.parametrize("command", ["rm program", "strip program", "strip -g program",
                                     "gcc -g -shared discarded.c -o program"])
def test_good_answers_outlive_the_binary(shop, program, command):
    address = program.after("MPI_Send")
    answer = shop.resolve(program, address, pack=True)
    assert len(answer.frames) == 3
    shop.shell(command)
    assert shop.resolve(program, address, pack=True) == answer
    shop.resolve(program, program.after("MPI_Recv"), pack=True)
    assert shop.resolve(program, address) == answer


def test_poor_answers_improve_and_stay(shop, program):
    address = program.after("MPI_Recv")
    shop.shell("mv program whole")
    for command, function, line in [("true", f"program+{address:#x}", 0),
                                    ("strip whole -o program", f"program+{address:#x}", 0),
                                    ("strip -g whole -o program", "receive", 0),
                                    ("cp whole program", "receive", receive(shop)[1][0].line)]:
        shop.shell(command)
        answer = shop.resolve(program, address, pack=True)
        assert (answer.frames[0].function, answer.frames[0].line) == (function, line)
        shop.shell("rm -f program")
        assert shop.resolve(program, address, pack=True) == answer


def test_two_builds_at_one_path_are_kept_apart(shop, program):
    address = program.after("MPI_Recv")
    shop.resolve(program, address, pack=True)
    other = shop.build("gcc -O2 -g -Wl,--build-id tails.c tails_other.c")
    assert shop.resolve(other, address, pack=True) != receive(shop)
    assert shop.resolve(program, address) == receive(shop)


def test_nothing_new_writes_nothing(shop, program):
    shop.resolve(None, 5, pack=True)
    assert not list(shop.run.iterdir())
    identities = set()
    for _ in range(2):
        with shop.session() as session:
            session.resolve(program, program.after("MPI_Recv"))
            for _ in range(2):
                assert session.pack(sources=True) == (0, 1, 0, 1, 0)
                identities.add((packed(shop).stat().st_ino, packed(shop).stat().st_mtime_ns))
    assert len(identities) == 1


def test_concurrent_packers_lose_nothing(shop, program):
    addresses = [address for _, _, address in program.calls]
    with contextlib.ExitStack() as stack:
        sessions = [stack.enter_context(shop.session()) for _ in addresses]
        answers = [session.resolve(program, address)
                   for session, address in zip(sessions, addresses)]
        for session in sessions:
            session.send("pack", 0)
    assert list(shop.run.iterdir()) == [packed(shop)]
    shop.shell("rm program")
    with shop.session() as session:
        assert [session.resolve(program, address) for address in addresses] == answers


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_readable_like_the_run(shop, program, mode):
    (shop.run / "run.pmpi").touch()
    (shop.run / "run.pmpi").chmod(mode)
    shop.resolve(program, program.after("MPI_Recv"), pack=True)
    assert packed(shop).stat().st_mode & 0o777 == mode


def test_failure_is_reported_and_leaves_no_litter(shop, program):
    packed(shop).mkdir()
    with shop.session() as session:
        assert session.resolve(program, program.after("MPI_Recv")) == receive(shop)
        assert session.pack().error == errno.EISDIR
    assert list(shop.run.iterdir()) == [packed(shop)]


def test_symbols_of_a_merged_run(shop, program):
    shop.resolve(program, program.after("MPI_Recv"), pack=True)
    shop.shell("rm program", "mv run.prof/symbols.pmpi run.prof/other-disk.pmpi")
    assert shop.resolve(program, program.after("MPI_Recv")) == receive(shop)


def test_damaged_file_is_rebuilt(shop, program):
    address = program.after("MPI_Recv")
    shop.resolve(program, address, pack=True)
    good = packed(shop).read_bytes()
    module = module_row(program)
    for damaged in [b"", b"not a container", good[:40], good[:-9], good + b"x" * 100,
                    good.replace(b"receive", b"deceive"), chunk(3, b"\xff" * 30),
                    chunk(3, module + encode(address, "", 4, "", 0)),
                    chunk(3, module + encode(address, "", 4, "", 1 << 40)),
                    chunk(3, module + encode(address, "", 4, "", 2, "cut", "short.c", 1))]:
        packed(shop).write_bytes(damaged)
        assert shop.resolve(program, address, pack=True) == receive(shop)
        assert packed(shop).read_bytes() == good


def test_unknown_chunks_are_kept(shop, program):
    foreign = chunk(99, b"a later kind") + chunk(3, b"a later version", version=2)
    packed(shop).write_bytes(foreign)
    shop.resolve(program, program.after("MPI_Recv"), pack=True)
    assert packed(shop).read_bytes().startswith(foreign + b"\x89PROFMPI\x01")


@pytest.mark.parametrize("command", ["true", "mkfifo include/routines.h",
                                     "truncate -s 4194305 include/routines.h"])
def test_sources_that_cannot_be_packed(shop, program, command):
    shop.shell("mv include/routines.h header", command)
    with shop.session() as session:
        session.resolve(program, program.after("MPI_Send"))
        assert session.pack(sources=True) == (0, 1, 0, 1, 1)
    original = (shop.folder / "sites.c").read_bytes()
    shop.shell("mv header include/routines.h", "cp tails.c sites.c")
    with shop.session() as session:
        assert session.pack(sources=True) == (0, 0, 0, 2, 0)
    assert original in packed(shop).read_bytes()


def test_without_libdwarf(shop, program, driver_without_libdwarf):
    shop.resolve(program, program.after("MPI_Recv"), pack=True)
    address = program.after("MPI_Send")
    with shop.session(driver=driver_without_libdwarf) as session:
        assert session.resolve(program, program.after("MPI_Recv")) == receive(shop)
        answer = session.resolve(program, address)
    assert answer.frames == [(f"program+{address:#x}", "", 0)]
    assert "libdwarf-dev" in answer.problem
