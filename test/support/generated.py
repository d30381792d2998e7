"""Large runs from test/scale/generate.c."""
from support.build import BUILD
from support.commands import run
from support.mpi import compile_serial


def generate(folder, ranks, timers, kind="native"):
    """Writes a run, and returns each timer's exclusive seconds over all ranks."""
    generator = compile_serial("scale/generate.c", BUILD / "obj/libbase.a")
    lines = run(generator, kind, folder, ranks, timers).stdout.splitlines()
    return {name: int(total) / 1e6 for name, total in map(str.split, lines)}


def planted_kinds(ranks):
    """The ranks that are alike: the usual ones, the writers, a slow one and an idle one."""
    odd = [ranks // 3, ranks - 2]
    others = [rank for rank in range(ranks) if rank not in odd]
    return [[rank for rank in others if rank % 8], [rank for rank in others if rank % 8 == 0],
            *([rank] for rank in odd)]
