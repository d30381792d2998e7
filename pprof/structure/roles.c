#include "pprof/structure/roles.h"

#include <fnmatch.h>

static bool matches_any(const char *text, const char *const *patterns)
{
    for (; *patterns; patterns++)
        if (fnmatch(*patterns, text, 0) == 0)
            return true;
    return false;
}

static enum node_role role_of_routine(const char *name)
{
    static const char *const queries[] = {"MPI_Wti*",
                                          "MPI_*_rank",
                                          "MPI_Comm_size",
                                          "MPI_Comm_remote_size",
                                          "MPI_Type_size*",
                                          "MPI_Type_get_*",
                                          "MPI_Get_count*",
                                          "MPI_Get_elements*",
                                          "MPI_Get_address",
                                          "MPI_Get_processor_name",
                                          "MPI_Cart_coords",
                                          "MPI_Cart_shift",
                                          "MPI_Cart_get",
                                          "MPI_Initialized",
                                          "MPI_Finalized",
                                          "MPI_Comm_get_*",
                                          "MPI_Pcontrol",
                                          "MPI_Is_thread_main",
                                          "MPI_Query_thread",
                                          "MPI_Test_cancelled",
                                          "MPI_Comm_test_inter",
                                          "MPI_*_[cf]2[cf]",
                                          "MPI_Group_size",
                                          "MPI_Pack_size*",
                                          NULL};
    static const char *const polls[] = {"MPI_Test*",
                                        "MPI_Iprobe",
                                        "MPI_Improbe",
                                        "MPI_Win_test",
                                        "MPI_Parrived",
                                        "MPI_Request_get_status*",
                                        NULL};
    return matches_any(name, queries) ? NODE_QUERY
           : matches_any(name, polls) ? NODE_POLL
                                      : NODE_MPI;
}

uint8_t *roles_of_thread(const struct trace *trace, size_t thread)
{
    const struct trace_thread *owner = &trace->threads.items[thread];
    uint8_t *roles = allocate(owner->node_count, 1);
    for (uint32_t i = 1; i < owner->node_count; i++) {
        const struct trace_node *node = &owner->nodes[i];
        const struct name *name = catalog_name(&trace->run->catalog, node->name);
        roles[i] = owner->nodes[node->parent].in_mpi ? NODE_INSIDE_MPI
                   : node->is_mpi                    ? role_of_routine(name->text)
                   : name->is_wait                   ? NODE_WAIT
                   : name->is_openmp                 ? NODE_OPENMP
                                                     : NODE_TIMER;
    }
    return roles;
}
