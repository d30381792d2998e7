/* The parts of pprof/symbols that need no binary. */
#include "pprof/symbols/paths.h"
#include "pprof/symbols/range_map.h"
#include "pprof/symbols/spellings.h"
#include "test/support/unit.h"

TEST(ranges_nest_and_leave_gaps)
{
    struct range_map map = {0};
    assert_null(range_map_lowest(&map, 0));
    range_map_add(&map, 300, 310, 3);
    range_map_add(&map, 120, 130, 2);
    range_map_add(&map, 100, 200, 1);
    range_map_add(&map, 150, 150, 9);
    range_map_sort(&map);
    assert_int_equal(range_map_lowest(&map, 120)->value, 1);
    assert_int_equal(range_map_highest(&map, 120)->value, 2);
    assert_int_equal(range_map_highest(&map, 130)->value, 1);
    assert_int_equal(range_map_highest(&map, 150)->value, 1);
    assert_int_equal(range_map_highest(&map, 309)->value, 3);
    assert_null(range_map_highest(&map, 99));
    assert_null(range_map_highest(&map, 200));
    range_map_free(&map);
}

TEST(paths_are_tidied)
{
    static const char *const pairs[][2] = {
        {"/no/such/../file.c", "/no/file.c"}, {"/no//such/./file.c", "/no/such/file.c"},
        {"/no/../file.c", "/file.c"},         {"./a/../../../b.c", "../../b.c"},
        {"..a/b../c.c", "..a/b../c.c"},       {"", ""},
    };
    struct pool pool = {0};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        assert_string_equal(path_tidied(pairs[i][0], &pool), pairs[i][1]);
    pool_free(&pool);
}

TEST(symbols_become_readable)
{
    static const char *const pairs[][2] = {
        {"_ZN4grid4Halo8exchangeEi.cold", "grid::Halo::exchange(int)"},
        {"_Znot_mangled", "_Znot_mangled"},
        {"__solver_MOD_exchange.constprop.0", "solver::exchange"},
        {"solve._omp_fn.0", "solve"},
        {".omp_outlined.", ".omp_outlined."},
        {"memcpy@@GLIBC_2.14", "memcpy"},
        {"i", "i"},
    };
    struct pool pool = {0};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        assert_string_equal(readable_name(pairs[i][0], &pool), pairs[i][1]);
    pool_free(&pool);
}

TEST(signatures_match_whole_names)
{
    assert_true(is_signature_of("grid::sync(int)", "sync"));
    assert_true(is_signature_of("void sum<long>(long)", "sum<long int>"));
    assert_false(is_signature_of("grid::resync(int)", "sync"));
    assert_false(is_signature_of("sync::all(int)", "sync"));
}

TEST(bindings_spell_one_routine)
{
    static const char *const spellings[] = {"MPI_Send",   "PMPI_Send",     "MPI_SEND",
                                            "mpi_send",   "mpi_send_",     "mpi_send__",
                                            "MPI_Send_c", "mpi_send_f08_", "mpi_send_f08ts_large_"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        assert_true(is_spelling_of(spellings[i], "MPI_Send"));
        assert_false(is_spelling_of(spellings[i], "MPI_Sendrecv"));
        assert_false(is_spelling_of(spellings[i], "MPI_Send_init"));
    }
    assert_false(is_spelling_of("send", "MPI_Send"));
    assert_false(is_spelling_of("mpi_send_halo_", "MPI_Send"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_nest_and_leave_gaps),
        cmocka_unit_test(paths_are_tidied),
        cmocka_unit_test(symbols_become_readable),
        cmocka_unit_test(signatures_match_whole_names),
        cmocka_unit_test(bindings_spell_one_routine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
