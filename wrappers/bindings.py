"""How each language passes a function's arguments."""
import re
from typing import Dict, List, Optional, Set

from .header import Function, Parameter
from .semantics import Meaning, meaning_of

HANDLE_KINDS = {"MPI_Comm": "Comm", "MPI_Datatype": "Type", "MPI_File": "File", "MPI_Op": "Op",
                "MPI_Request": "Request", "MPI_Session": "Session", "MPI_Message": "Message",
                "MPI_Win": "Win"}
FORTRAN_SYMBOL = re.compile(r"(mpi_\w+?)(_cptr|_f08|_f08ts)?(_large)?_")
# Fortran has no argc and argv.
TAKES_COMMAND_LINE = {"MPI_Init", "MPI_Init_thread", "MPI_Info_create_env"}
# Some versions of MPICH's mpi_f08 number requests from 0, so each routine is tried once.
FIRST_INDEX_PROBE = """static int first_index_of_{symbol}(void)
{{
    static _Atomic int first = -1;
    if (first < 0) {{
        MPI_Fint request = fortran_completed_request(), which = 1;
        {call};
        first = which != 0;
    }}
    return first;
}}
"""


class CWrapper:
    """One symbol to define, and how to reach its arguments from the table's C."""
    binding = "c"

    def __init__(self, function: Function, symbol: str, twin: str) -> None:
        self.function = function
        self.symbol = symbol
        self.twin = twin  # its name in the profiling interface
        self.meaning: Meaning = meaning_of(function)
        roles = self.meaning.roles.split()
        if len(roles) > len(function.parameters):
            raise ValueError(f"the table has too many parameters for {function.name}")
        roles += ["_"] * (len(function.parameters) - len(roles))
        self.parameters: Dict[str, Parameter] = {
            f"a{index}" if role == "_" else role: parameter
            for index, (role, parameter) in enumerate(zip(roles, function.parameters))}

    def returns(self) -> str:
        return self.function.result

    def declarations(self) -> List[str]:
        declared = [parameter.declare(name) for name, parameter in self.parameters.items()]
        return declared + ["..."] * self.function.variadic

    def arguments(self) -> List[str]:
        return list(self.parameters)

    def call(self, callee: str, needs_result: bool) -> List[str]:
        return [f"{self.returns()} result = {callee}({', '.join(self.arguments())});"]

    def first_index(self) -> str:
        return "0"

    def helpers(self, callee: str) -> str:
        """C that must stand before the wrapper."""
        return ""

    def value(self, name: str) -> str:
        return name

    def pointed_to(self, name: str) -> str:
        return f"*{name}"

    def handles(self, name: str) -> str:
        address = name if self.parameters[name].indirect else f"&{name}"
        return f"(struct handles){{{address}, false}}"

    def text(self, name: str) -> str:
        return f"(struct text){{{name}, NUL_TERMINATED}}"

    def is_in_place(self, name: str) -> str:
        return f"{name} == MPI_IN_PLACE"

    def is_ignored(self, name: str) -> str:
        return f"{name} == MPI_{name.upper()}_IGNORE"

    def spawn_infos(self) -> str:
        return "spawn.infos" if self.parameters["infos"].indirect else "spawn.infos[0]"


class FortranWrapper(CWrapper):
    """Every argument is an address. The error code follows them, then each string's length."""

    def __init__(self, function: Function, symbol: str, twin: str) -> None:
        super().__init__(function, symbol, twin)
        self.binding = "f08" if "_f08" in symbol else "fortran"
        if function.name in TAKES_COMMAND_LINE:
            del self.parameters["a0"], self.parameters["a1"]

    def returns(self) -> str:
        return "void" if self.function.result == "int" else self.function.result

    def addresses(self) -> List[str]:
        return list(self.parameters) + ["error"] * (self.returns() == "void")

    def lengths(self) -> List[str]:
        return [f"{name}_length" for name, parameter in self.parameters.items()
                if parameter.base == "char"]

    def declarations(self) -> List[str]:
        return ([f"void *{name}" for name in self.addresses()]
                + [f"size_t {name}" for name in self.lengths()])

    def arguments(self) -> List[str]:
        return self.addresses() + self.lengths()

    def call(self, callee: str, needs_result: bool) -> List[str]:
        if self.returns() != "void":
            return super().call(callee, needs_result)
        invocation = f"{callee}({', '.join(self.arguments())});"
        if not needs_result:
            return [invocation]
        # mpi_f08 lets the program leave the error code out.
        return ["MPI_Fint own_error = MPI_SUCCESS;", "if (!error) error = &own_error;", invocation,
                "int result = *(MPI_Fint *)error;"]

    def first_index(self) -> str:
        return f"first_index_of_{self.symbol}()" if self.helpers("") else "1"

    def helpers(self, callee: str) -> str:
        if self.binding != "f08" or "which" not in self.parameters:
            return ""
        known = {"count": "&(MPI_Fint){1}", "requests": "&request", "which": "&which"}
        arguments = ", ".join(known.get(name, "&(MPI_Status){0}") for name in self.arguments())
        return FIRST_INDEX_PROBE.format(symbol=self.symbol, call=f"{callee}({arguments})")

    def value(self, name: str) -> str:
        return name if self.parameters[name].indirect else self.pointed_to(name)

    def pointed_to(self, name: str) -> str:
        base = self.parameters[name].base
        if base in HANDLE_KINDS:
            return f"PMPI_{HANDLE_KINDS[base]}_f2c(*(MPI_Fint *){name})"
        return f"(*({'MPI_Fint' if base == 'int' else base} *){name})"

    def handles(self, name: str) -> str:
        return f"(struct handles){{{name}, true}}"

    def text(self, name: str) -> str:
        # Some libraries pass the length as an int, and leave the upper half undefined.
        return f"(struct text){{{name}, (unsigned){name}_length}}"

    def is_in_place(self, name: str) -> str:
        address = f"described_buffer({name})" if "_f08ts" in self.symbol else name
        return f"fortran_is_in_place({address})"

    def is_ignored(self, name: str) -> str:
        return f"fortran_ignores_status({name})"

    def spawn_infos(self) -> str:
        return "spawn.fortran_infos"


def fortran_wrapper(symbol: str, exported: Set[str],
                    functions: Dict[str, Function]) -> Optional[CWrapper]:
    """`functions` is keyed by lower-case name."""
    match = FORTRAN_SYMBOL.fullmatch(symbol)
    function = match and functions.get(match[1] + ("_c" if match[3] else ""))
    twins = [twin for twin in (f"p{symbol}", f"pmpir{symbol[3:]}") if twin in exported]
    return FortranWrapper(function, symbol, twins[0]) if function and twins else None


def all_wrappers(declared: Dict[str, Function], c_symbols: Set[str],
                 fortran_symbols: Set[str]) -> List[CWrapper]:
    functions = {name.lower(): function for name, function in declared.items()}
    wrappers = [CWrapper(function, name, f"P{name}") for name, function in declared.items()
                if name in c_symbols and f"P{name}" in c_symbols]
    wrappers += filter(None, (fortran_wrapper(symbol, fortran_symbols, functions)
                              for symbol in fortran_symbols))
    return sorted(wrappers, key=lambda wrapper: wrapper.symbol)
