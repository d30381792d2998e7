"""Reads the functions that an MPI declares and exports."""
import copy
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Dict, List, Set

from pycparser import CParser, c_ast, c_generator

# System headers use extensions that pycparser lacks. Only these names are needed from them.
SYSTEM_TYPES = ["size_t", "ptrdiff_t", "intptr_t", "uintptr_t", "wchar_t"] + [
    f"{sign}int{bits}_t" for sign in ("", "u") for bits in (8, 16, 32, 64)]
ATTRIBUTE = re.compile(r'__attribute__\s*(?=\()')
PLACEHOLDER = "@"


@dataclass(frozen=True)
class Parameter:
    template: str  # the declaration, with PLACEHOLDER for the name
    base: str  # the type without qualifiers, pointers and arrays
    indirect: bool

    def declare(self, name: str) -> str:
        return self.template.replace(PLACEHOLDER, name)


@dataclass(frozen=True)
class Function:
    name: str
    result: str
    parameters: List[Parameter]
    variadic: bool


def without_attributes(text: str) -> str:
    pieces = ATTRIBUTE.split(re.sub(r'"(?:[^"\\]|\\.)*"', '""', text))
    for index, piece in enumerate(pieces[1:], 1):
        depth = 0
        for position, character in enumerate(piece):
            depth += {"(": 1, ")": -1}.get(character, 0)
            if depth == 0:
                pieces[index] = piece[position + 1:]
                break
    return "".join(pieces)


def mpi_lines(preprocessed: str) -> str:
    """The lines that came from MPI's own headers."""
    kept = []
    in_mpi = False
    for line in preprocessed.splitlines():
        marker = re.match(r'# \d+ "(.*)"', line)
        if marker:
            in_mpi = Path(marker[1]).name.startswith("mpi")
        elif in_mpi and not line.startswith("#"):
            kept.append(line)
    return "\n".join(kept)


def innermost(node: Any) -> Any:
    while not isinstance(node, c_ast.TypeDecl):
        node = node.type
    return node


def read_parameter(node: Any) -> Parameter:
    declarator = copy.deepcopy(node.type)
    core = innermost(declarator)
    core.declname = PLACEHOLDER
    template = c_generator.CGenerator()._generate_type(declarator)
    return Parameter(template, " ".join(getattr(core.type, "names", [])), core is not declarator)


def read_function(node: Any) -> Function:
    nodes = node.type.args.params if node.type.args else []
    fixed = [read_parameter(one) for one in nodes if not isinstance(one, c_ast.EllipsisParam)]
    parameters = [one for one in fixed if one.base != "void" or one.indirect]
    result = " ".join(innermost(node.type).type.names)
    return Function(node.name, result, parameters, len(fixed) < len(nodes))


def declared_functions(preprocessed: str) -> Dict[str, Function]:
    prelude = "".join(f"typedef int {name};" for name in SYSTEM_TYPES)
    text = without_attributes(mpi_lines(preprocessed))
    # Parsing is slow, and the profiling twins are half of the text.
    text = re.sub(r"(?<=[;}])[^;{}()]*\b[PQ]MPIX?_\w+\s*\([^;{}]*;", "", text)
    return {node.name: read_function(node) for node in CParser().parse(prelude + text).ext
            if isinstance(node, c_ast.Decl) and isinstance(node.type, c_ast.FuncDecl)
            and node.name.startswith("MPI_")}


def exported_functions(library: str) -> Set[str]:
    table = [] if library.endswith(".a") else ["--dynamic"]
    listing = subprocess.run(["nm", "--defined-only", *table, library], check=True,
                             stdout=subprocess.PIPE, universal_newlines=True).stdout
    return set(re.findall(r"^\w+ [TWi] (\w+)", listing, re.MULTILINE))
