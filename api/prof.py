"""profmpi's instrumentation for Python.

    with prof.timer("solve"):
        ...

    @prof.timed
    def step(): ...

Start the program with profrun to have its MPI calls appear inside the timers.
"""
import contextlib
import ctypes
import functools
import inspect
from pathlib import Path
from typing import Any, Callable, NamedTuple, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])


class Totals(NamedTuple):
    calls: int
    inclusive_s: float
    exclusive_s: float


class _CTotals(ctypes.Structure):
    _fields_ = [("calls", ctypes.c_longlong), ("inclusive_s", ctypes.c_double),
                ("exclusive_s", ctypes.c_double)]


def _load() -> ctypes.CDLL:
    # PyDLL keeps the interpreter's lock, so that a timer is no cause for a thread switch.
    try:
        return ctypes.PyDLL("libprof.so.1")
    except OSError:
        return ctypes.PyDLL(str(Path(__file__).resolve().parents[2] / "libprof.so.1"))


_library = _load()
_library.prof_query.restype = _CTotals
_PLACE = b"a Python call"


def _bytes(text: str) -> bytes:
    return text.encode(errors="backslashreplace").replace(b"\0", b"\\0")


class timer(contextlib.ContextDecorator):
    """Times a `with` block, or as a decorator a function, under a name."""

    def __init__(self, name: str) -> None:
        self._name = _bytes(name)

    def __enter__(self) -> None:
        _library.prof_start(self._name, _PLACE)

    def __exit__(self, *exception: object) -> None:
        _library.prof_stop(self._name, _PLACE)


def timed(function: _Function) -> _Function:
    """Times a function under its qualified name."""
    if (inspect.isgeneratorfunction(function) or inspect.iscoroutinefunction(function)
            or inspect.isasyncgenfunction(function)):
        raise TypeError(f"{function.__qualname__} returns before its work is done; "
                        "put `with prof.timer(...)` around the code that drives it")
    named = timer(function.__qualname__)

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        with named:
            return function(*arguments, **keywords)
    return cast(_Function, call)


def event(name: str, value: float, here: bool = False) -> None:
    """Adds a value to an event's statistics; with `here`, to those of the current call path."""
    record = _library.prof_event_here if here else _library.prof_event
    record(_bytes(name), ctypes.c_double(value))


def count(name: str, amount: int) -> None:
    """Advances a counter of the program's own, in the current timer."""
    _library.prof_count(_bytes(name), ctypes.c_longlong(amount))


def group(pattern: str, groups: str) -> None:
    _library.prof_group(_bytes(pattern), _bytes(groups))


def metadata(key: str, value: object) -> None:
    _library.prof_metadata(_bytes(key), _bytes(str(value)))


def pause() -> None:
    _library.prof_pause()


def resume() -> None:
    _library.prof_resume()


def dump() -> None:
    _library.prof_dump()


def trace(on: bool) -> None:
    _library.prof_trace_switch(int(on))


def mark(text: str) -> None:
    _library.prof_mark(_bytes(text))


def query(name: str) -> Totals:
    """This thread's totals for a timer or an MPI routine."""
    totals = _library.prof_query(_bytes(name))
    return Totals(totals.calls, totals.inclusive_s, totals.exclusive_s)
