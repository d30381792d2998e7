"""A function that jumps to MPI leaves its caller's return address."""
import pytest


@pytest.mark.parametrize("compiler", ["gcc -g", "gcc -gdwarf-4", "gcc -g -gsplit-dwarf",
                                      "gcc -g -shared -fPIC", "gcc -g -flto", "clang -gdwarf-5",
                                      "clang -gdwarf-4"])
def test_routes(shop, compiler):
    program = shop.build(f"{compiler} -O2 tails.c tails_other.c")
    single = shop.frame("single", "tails.c", "single")
    with shop.session() as session:
        def resolve(called, routine):
            address = program.after(rf"{called}(\..*)?", inside="main")
            answer = session.resolve(program, address, routine)
            assert answer.frames[-1] == shop.frame("main", "tails.c", f"main_{called}")
            return answer.problem, answer.frames[:-1]

        assert resolve("single", "MPI_Barrier") == ("", [single])
        assert resolve("chained", "MPI_Barrier") == (
            "", [single, shop.frame("chained", "tails.c", "chained")])
        for routine, mark in [("MPI_Send", "by_send"), ("MPI_Recv", "by_recv")]:
            assert resolve("by_routine", routine) == (
                "", [shop.frame("by_routine", "tails.c", mark)])
        assert resolve("in_other_unit", "MPI_Bcast") == (
            "", [shop.frame("broadcast", "tails_other.c", "bcast"),
                 shop.frame("in_other_unit", "tails_other.c", "broadcast")])

        for called in ("two_routes", "maybe_hook", "maybe_library", "in_other_library"):
            problem, frames = resolve(called, "MPI_Barrier")
            assert frames == [(called, "", 0)]
            assert f"{called} reaches MPI_Barrier by a tail call" in problem

        assert resolve("single", "") == ("", [])


def test_fortran_spelling_at_the_end_of_a_route(shop):
    program = shop.build("gfortran -O2 -g -fno-inline names.f90")
    assert shop.resolve(program, program.after("__solver_MOD_settle"), "MPI_Bcast") == (
        "", [shop.frame("solver::settle", "names.f90", "bcast"),
             shop.frame("heat", "names.f90", "settle")])


def test_without_debug_information_the_called_function_is_named(shop):
    program = shop.build("gcc -O2 tails.c tails_other.c")
    answer = shop.resolve(program, program.after("in_other_unit"), "MPI_Bcast")
    assert answer.frames == [("in_other_unit", "", 0), ("main", "", 0)]


def test_caller_compiled_without_optimisation(shop):
    shop.shell("gcc -O2 -g -c tails_other.c")
    program = shop.build("gcc -O0 -g tails.c tails_other.o")
    answer = shop.resolve(program, program.after("in_other_unit"), "MPI_Bcast")
    assert [frame.function for frame in answer.frames] == ["broadcast", "in_other_unit", "main"]


def test_folded_functions_do_not_swap_names_or_lines(shop):
    program = shop.build("g++ -O2 -g folded.cpp")
    addresses = [address for function, _, address in program.calls if function == "main"]
    frames = [shop.resolve(program, address, "MPI_Barrier").frames[0] for address in addresses]
    assert [(function.removesuffix("(int)"), file, line) for function, file, line in frames] == [
        shop.frame("first", "folded.cpp", "first"), ("second", "", 0)]
