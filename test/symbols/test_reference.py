"""Every call in a large optimised C++ program, against llvm-symbolizer."""
import json
import os
import re
import shutil

import pytest

from support.commands import run


def place(file, line):
    return (os.path.realpath(file), line) if line else None


@pytest.mark.skipif(not shutil.which("llvm-symbolizer"), reason="llvm-symbolizer is not installed")
@pytest.mark.parametrize("compiler", ["g++ -O2 -gdwarf-5", "clang++ -O1 -gdwarf-5"])
def test_agrees_with_llvm(shop, compiler):
    program = shop.build(f"{compiler} large.cpp")
    addresses = [address for _, _, address in program.calls]
    assert len(addresses) > 1000
    reference = json.loads(run("llvm-symbolizer", f"--obj={program.path}", "--output-style=JSON",
                               *(hex(address - 1) for address in addresses)).stdout)
    assert len(reference) == len(addresses)
    with shop.session() as session:
        for address, expected in zip(addresses, reference):
            frames = session.resolve(program, address).frames
            assert [place(frame.file, frame.line) for frame in frames] == [
                place(frame["FileName"], frame["Line"]) for frame in expected["Symbol"]]
            # Demanglers differ in how they spell types, so compare up to the first of those.
            for frame, known in zip(frames, expected["Symbol"]):
                name = re.split(r"[<(\[.]", known["FunctionName"])[0]
                assert not frame.line or name.startswith("_Z") \
                    or name.split("::")[-1].strip() in frame.function
