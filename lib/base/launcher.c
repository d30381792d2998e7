#include "lib/base/launcher.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "lib/base/buffer.h"
#include "lib/base/compiler.h"
#include "lib/base/hash.h"

struct launcher_variables {
    const char *rank;
    const char *ranks;
    const char *local_ranks;
    const char *launch[3];
    const char *job;
};

/* An mpiexec inside a Slurm allocation sees both sets, so Slurm's come last. */
static const struct launcher_variables known[] = {
    {"OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     "OMPI_COMM_WORLD_LOCAL_SIZE",
     {"OMPI_MCA_orte_precondition_transports", "OMPI_MCA_orte_hnp_uri"},
     "PMIX_NAMESPACE"},
    {"PMI_RANK",
     "PMI_SIZE",
     "MPI_LOCALNRANKS",
     {"PMI_JOBID", "PALS_APID", "FLUX_JOB_ID"},
     "SLURM_STEP_ID"},
    {"SLURM_PROCID",
     "SLURM_STEP_NUM_TASKS",
     NULL,
     {"SLURM_JOB_ID", "SLURM_STEP_ID", "SLURM_RESTART_COUNT"},
     NULL},
};

static struct launcher found = {.ranks = 1};

static int number_in(const char *variable)
{
    const char *text = variable ? getenv(variable) : NULL;
    if (!text)
        return -1;
    char *end;
    long number = strtol(text, &end, 10);
    return end == text || *end || number < 0 || number > INT_MAX ? -1 : (int)number;
}

static uint64_t with_variable(uint64_t hash, const char *variable)
{
    const char *text = variable ? getenv(variable) : NULL;
    return text ? hash_mix(hash, hash_text(text)) : hash;
}

static const char *argument_after(const struct buffer *command, const char *option)
{
    const char *end = buffer_text(command) + command->size;
    for (const char *word = buffer_text(command); word < end; word += strlen(word) + 1)
        if (strcmp(word, option) == 0 && word + strlen(word) + 1 < end)
            return word + strlen(word) + 1;
    return NULL;
}

/* Hydra sets no variable that names the job. Its proxy, at the other end of the PMI socket, has
 * mpiexec's address on its command line. */
static void ask_hydra_proxy(void)
{
    struct ucred proxy;
    socklen_t size = sizeof proxy;
    int socket = number_in("PMI_FD");
    if (socket < 0 || getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &proxy, &size) != 0)
        return;
    char path[64];
    struct buffer command = {0};
    snprintf(path, sizeof path, "/proc/%d/cmdline", (int)proxy.pid);
    buffer_append_file(&command, path, 1 << 16);
    const char *address = argument_after(&command, "--control-port");
    const char *group = argument_after(&command, "--pgid");
    if (!address)
        address = argument_after(&command, "--upstream-port");
    if (address) {
        found.launch = hash_text(address);
        found.job = hash_mix(found.launch, hash_text(group ? group : ""));
    }
    buffer_free(&command);
}

static void inspect(void)
{
    for (const struct launcher_variables *names = known; names < known + LENGTH_OF(known);
         names++) {
        int rank = number_in(names->rank), ranks = number_in(names->ranks);
        if (rank < 0 || rank >= ranks)
            continue;
        int local_ranks = number_in(names->local_ranks);
        found = (struct launcher){rank, ranks, local_ranks < 0 ? 0 : local_ranks, 0, 0};
        for (size_t i = 0; i < LENGTH_OF(names->launch); i++)
            found.launch = with_variable(found.launch, names->launch[i]);
        found.job = with_variable(found.launch, names->job);
        ask_hydra_proxy();
        return;
    }
}

const struct launcher *launcher(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, inspect);
    return &found;
}
