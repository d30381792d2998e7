#include "pprof/convert/routines.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "pprof/import/span.h"

#define PREFIX "MPI_"

/* In the order of Extrae's numbers, from 1. */
static const char numbered[] =
    "Send Recv Isend Irecv Wait Waitall Bcast Barrier Reduce Allreduce Alltoall Alltoallv Gather "
    "Gatherv Scatter Scatterv Allgather Allgatherv Comm_rank Comm_size Comm_create Comm_dup "
    "Comm_split Comm_group Comm_free Comm_remote_group Comm_remote_size Comm_test_inter "
    "Comm_compare Scan Init Finalize Bsend Ssend Rsend Ibsend Issend Irsend Test Cancel Sendrecv "
    "Sendrecv_replace Cart_create Cart_shift Cart_coords Cart_get Cart_map Cart_rank Cart_sub "
    "Cartdim_get Dims_create Graph_get Graph_map Graph_create Graph_neighbors Graphdims_get "
    "Graph_neighbors_count Topo_test Waitany Waitsome Probe Iprobe Win_create Win_free Put Get "
    "Accumulate Win_fence Win_start Win_complete Win_post Win_wait Win_test Win_lock Win_unlock "
    "Pack Unpack Op_create Op_free Reduce_scatter Attr_delete Attr_get Attr_put Group_difference "
    "Group_excl Group_free Group_incl Group_intersection Group_rank Group_range_excl "
    "Group_range_incl Group_size Group_translate_ranks Group_union Group_compare Intercomm_create "
    "Intercomm_merge Keyval_free Keyval_create Abort Error_class Errhandler_create "
    "Errhandler_free Errhandler_get Error_string Errhandler_set Get_processor_name Initialized "
    "Wtick Wtime Address Bsend_init Buffer_attach Buffer_detach Request_free Recv_init Send_init "
    "Get_count Get_elements Pack_size Rsend_init Ssend_init Start Startall Testall Testany "
    "Test_cancelled Testsome Type_commit Type_contiguous Type_extent Type_free Type_hindexed "
    "Type_hvector Type_indexed Type_lb Type_size Type_struct Type_ub Type_vector File_open "
    "File_close File_read File_read_all File_write File_write_all File_read_at File_read_at_all "
    "File_write_at File_write_at_all Comm_spawn Comm_spawn_multiple Request_get_status Ireduce "
    "Iallreduce Ibarrier Ibcast Ialltoall Ialltoallv Iallgather Iallgatherv Igather Igatherv "
    "Iscatter Iscatterv Ireduce_scatter Iscan Reduce_scatter_block Ireduce_scatter_block "
    "Alltoallw Ialltoallw Get_accumulate Dist_graph_create Neighbor_allgather Ineighbor_allgather "
    "Neighbor_allgatherv Ineighbor_allgatherv Neighbor_alltoall Ineighbor_alltoall "
    "Neighbor_alltoallv Ineighbor_alltoallv Neighbor_alltoallw Ineighbor_alltoallw Fetch_and_op "
    "Compare_and_swap Win_flush Win_flush_all Win_flush_local Win_flush_local_all Mprobe Improbe "
    "Mrecv Imrecv Comm_split_type File_write_all_begin File_write_all_end File_read_all_begin "
    "File_read_all_end File_write_at_all_begin File_write_at_all_end File_read_at_all_begin "
    "File_read_at_all_end File_read_ordered File_read_ordered_begin File_read_ordered_end "
    "File_read_shared File_write_ordered File_write_ordered_begin File_write_ordered_end "
    "File_write_shared Comm_dup_with_info Dist_graph_create_adjacent Comm_create_group Exscan "
    "Iexscan ";

#define COLLECTIVE(shape, operation)                                                               \
    {                                                                                              \
        ROUTINE_COLLECTIVE, SHAPE_##shape, operation, false                                        \
    }

/* In lower case, and without the I of an immediate form. A star stands for any ending. */
static const struct {
    const char *pattern;
    struct routine routine;
} patterns[] = {
    {"sendrecv*", {.class = ROUTINE_SEND_RECEIVE}},
    {"send", {.class = ROUTINE_SEND}},
    {"bsend", {.class = ROUTINE_SEND}},
    {"ssend", {.class = ROUTINE_SEND}},
    {"rsend", {.class = ROUTINE_SEND}},
    {"recv", {.class = ROUTINE_RECEIVE}},
    {"mrecv", {.class = ROUTINE_RECEIVE}},
    {"start*", {.class = ROUTINE_START}},
    {"wait*", {.class = ROUTINE_WAIT}},
    {"test*", {.class = ROUTINE_WAIT}},
    {"probe", {.class = ROUTINE_PROBE}},
    {"mprobe", {.class = ROUTINE_PROBE}},
    {"barrier", COLLECTIVE(BARRIER, 0)},
    {"bcast", COLLECTIVE(ONE_TO_ALL, 1)},
    {"gather", COLLECTIVE(ALL_TO_ONE, 2)},
    {"gatherv", COLLECTIVE(ALL_TO_ONE, 3)},
    {"scatter", COLLECTIVE(ONE_TO_ALL, 4)},
    {"scatterv", COLLECTIVE(ONE_TO_ALL, 5)},
    {"allgather", COLLECTIVE(ALL_TO_ALL, 6)},
    {"allgatherv", COLLECTIVE(ALL_TO_ALL, 7)},
    {"alltoall", COLLECTIVE(ALL_TO_ALL, 8)},
    {"alltoallv", COLLECTIVE(ALL_TO_ALL, 9)},
    {"alltoallw", COLLECTIVE(ALL_TO_ALL, 10)},
    {"allreduce", COLLECTIVE(ALL_TO_ALL, 11)},
    {"reduce", COLLECTIVE(ALL_TO_ONE, 12)},
    {"reduce_scatter", COLLECTIVE(ALL_TO_ALL, 13)},
    {"scan", COLLECTIVE(SCAN, 14)},
    {"exscan", COLLECTIVE(SCAN, 15)},
    {"reduce_scatter_block", COLLECTIVE(ALL_TO_ALL, 16)},
    {"neighbor_allgather", COLLECTIVE(NEIGHBOURS, 6)},
    {"neighbor_allgatherv", COLLECTIVE(NEIGHBOURS, 7)},
    {"neighbor_alltoall", COLLECTIVE(NEIGHBOURS, 8)},
    {"neighbor_alltoallv", COLLECTIVE(NEIGHBOURS, 9)},
    {"neighbor_alltoallw", COLLECTIVE(NEIGHBOURS, 10)},
    {"put", {.class = ROUTINE_ONE_SIDED, .variety = FILE_WRITE}},
    {"rput", {.class = ROUTINE_ONE_SIDED, .variety = FILE_WRITE}},
    {"accumulate", {.class = ROUTINE_ONE_SIDED, .variety = FILE_WRITE}},
    {"raccumulate", {.class = ROUTINE_ONE_SIDED, .variety = FILE_WRITE}},
    {"get", {.class = ROUTINE_ONE_SIDED, .variety = FILE_READ}},
    {"rget", {.class = ROUTINE_ONE_SIDED, .variety = FILE_READ}},
    {"get_accumulate", {.class = ROUTINE_ONE_SIDED}},
    {"rget_accumulate", {.class = ROUTINE_ONE_SIDED}},
    {"fetch_and_op", {.class = ROUTINE_ONE_SIDED}},
    {"compare_and_swap", {.class = ROUTINE_ONE_SIDED}},
    {"win_*", {.class = ROUTINE_ONE_SIDED}},
    {"file_read*", {.class = ROUTINE_FILE, .variety = FILE_READ}},
    {"file_iread*", {.class = ROUTINE_FILE, .variety = FILE_READ}},
    {"file_write*", {.class = ROUTINE_FILE, .variety = FILE_WRITE}},
    {"file_iwrite*", {.class = ROUTINE_FILE, .variety = FILE_WRITE}},
    {"file_*", {.class = ROUTINE_FILE}},
};

static bool matches(struct span name, const char *text)
{
    struct span pattern = span_of(text);
    bool is_open = span_take_suffix(&pattern, "*");
    return (is_open ? span_size(name) >= span_size(pattern)
                    : span_size(name) == span_size(pattern)) &&
           strncasecmp(name.at, pattern.at, span_size(pattern)) == 0;
}

struct routine routine_called(const char *name)
{
    struct span rest = span_of(name);
    if (!span_take(&rest, PREFIX))
        return (struct routine){0};
    span_take_suffix(&rest, "_c");
    bool is_immediate = span_take(&rest, "I");
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (matches(rest, patterns[i].pattern)) {
            struct routine routine = patterns[i].routine;
            routine.is_immediate = is_immediate;
            return routine;
        }
    return (struct routine){0};
}

const char *routine_in_c(const char *name, struct pool *pool)
{
    struct span rest = span_trim(span_of(name));
    span_take_suffix(&rest, "()");
    while (span_take_suffix(&rest, "_"))
        continue;
    span_take_suffix(&rest, "_f08");
    size_t prefix = matches(rest, "mpix_*") ? strlen("MPIX_") : strlen(PREFIX);
    if (span_size(rest) <= prefix || !(matches(rest, "mpi_*") || matches(rest, "mpix_*")))
        return NULL;
    for (const char *at = rest.at; at < rest.end; at++)
        if (!isalnum((unsigned char)*at) && *at != '_')
            return NULL;
    char *spelt = pool_copy(pool, rest.at, span_size(rest));
    for (size_t i = 0; spelt[i]; i++)
        spelt[i] = (char)(i <= prefix ? toupper(spelt[i]) : tolower(spelt[i]));
    return spelt;
}

const char *routine_of_number(int64_t number, struct pool *pool)
{
    struct span rest = span_of(numbered);
    for (int64_t at = 1; span_size(rest); at++) {
        struct span name = span_split(&rest, " ");
        if (at == number)
            return pool_printf(pool, PREFIX "%.*s", (int)span_size(name), name.at);
    }
    return NULL;
}

int64_t routine_number(const char *name)
{
    struct span rest = span_of(numbered), wanted = span_of(name);
    bool has_prefix = span_take(&wanted, PREFIX);
    for (int64_t at = 1; has_prefix && span_size(rest); at++)
        if (span_equals(span_split(&rest, " "), wanted))
            return at;
    return 0;
}
