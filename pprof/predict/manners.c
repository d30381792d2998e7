#include "pprof/predict/manners.h"

#include <string.h>
#include <strings.h>

#include "pprof/model/group_list.h"
#include "pprof/trace/event.h"

#define PREFIX "MPI_"

/* Whether the text starts with one of the words, which blanks separate. */
static bool starts_with_any(const char *text, const char *words)
{
    for (size_t length; *words; words += length + (words[length] == ' ')) {
        length = strcspn(words, " ");
        if (strncasecmp(text, words, length) == 0)
            return true;
    }
    return false;
}

static enum collective_family family_of(const char *routine)
{
    static const struct {
        const char *start;
        enum collective_family family;
    } others[] = {{"reduce_scatter", FAMILY_REDUCE_SCATTER},
                  {"exscan", FAMILY_SCAN},
                  {"neighbor", FAMILY_NEIGHBOUR}};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (starts_with_any(routine, others[i].start))
            return others[i].family;
    for (enum collective_family family = 0; family < FAMILY_COUNT; family++)
        if (starts_with_any(routine, family_names[family]))
            return family;
    return FAMILY_COUNT;
}

static struct manners manners_of_routine(const char *routine)
{
    bool is_immediate = *routine == 'I' && !starts_with_any(routine, "In");
    const char *plain = routine + is_immediate;
    bool probes = starts_with_any(plain, "probe mprobe");
    bool is_file = starts_with_any(routine, "File_");
    bool is_joint_file_call =
        is_file && !starts_with_any(routine, "File_i") && !strstr(routine, "_end") &&
        (strstr(routine, "_all") || strstr(routine, "_ordered") ||
         starts_with_any(routine, "File_open File_close File_sync File_set_view File_set_size"));
    return (struct manners){
        .send_mode = starts_with_any(plain, "ssend")   ? SEND_SYNCHRONOUS
                     : starts_with_any(plain, "bsend") ? SEND_BUFFERED
                                                       : SEND_STANDARD,
        .family = family_of(plain),
        .is_immediate = is_immediate || starts_with_any(routine, "Start Pready"),
        .polls = (probes && is_immediate) || starts_with_any(routine, "Request_get_status") ||
                 (starts_with_any(routine, "Test") && !starts_with_any(routine, "Test_cancelled")),
        .probes = probes,
        .closes_epoch = starts_with_any(routine, "Win_fence Win_flush Win_unlock Win_complete"),
        .is_collective = is_joint_file_call ||
                         starts_with_any(routine, "Win_fence Win_allocate Win_free Win_create "
                                                  "Intercomm_create Comm_create_group"),
        .keeps_its_time =
            is_file || starts_with_any(routine, "Win_wait Win_start Comm_spawn Comm_accept "
                                                "Comm_connect Comm_disconnect"),
    };
}

struct manners manners_of(const struct name *name)
{
    if (name->is_mpi && strncmp(name->text, PREFIX, strlen(PREFIX)) == 0)
        return manners_of_routine(name->text + strlen(PREFIX));
    bool is_state = groups_have(name->group, GROUP_STATE);
    return (struct manners){.family = FAMILY_COUNT,
                            .keeps_its_time = is_state || groups_have(name->group, GROUP_IO),
                            .awaits_threads = name->is_wait && !is_state};
}
