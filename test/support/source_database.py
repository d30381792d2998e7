"""Reads and writes blocks of the program database, as docs/format-source.md describes them."""
import re

from xxhash import xxh64_intdigest as xxh64

from support.build import SOURCE

FIXTURE = SOURCE / "test/fixtures/source-1/program.source"


def block(content, kind="source", version=1):
    return f"\x7fprofmpi {kind} {version:02x} {len(content):08x} {xxh64(content):016x}\n".encode() \
        + content


def contents(data, kind="source"):
    return [data[head.end():][:int(head[1], 16)] for head in
            re.finditer(rb"\x7fprofmpi %s 01 (\w{8}) \w{16}\n" % kind.encode(), data)]


def unit(*records):
    return block("".join("\t".join(map(str, record)) + "\n" for record in records)
                 .encode(errors="surrogateescape"))


def routine(key, name, line=1):
    return "R", f"{key:x}", "function", "", 1, line, 5, line, 0, name, ""


def call(caller, key, name="?", line=1, column=1):
    return "C", caller, f"{key:x}", "direct", "", 1, line, column, name
