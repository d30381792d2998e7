#include "lib/mpi/spawn.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/base/files.h"
#include "lib/base/launcher.h"
#include "lib/core/notes.h"
#include "lib/core/process.h"
#include "lib/output/run.h"

#define UNKNOWN_PARENT "(unknown)"

/* A run that spawns leaves this mark, for children that get no variable from it. */
static bool mark_path(char path[PATH_MAX], const char *folder)
{
    char name[32];
    snprintf(name, sizeof name, ".spawns-%016" PRIx64, launcher()->launch);
    return launcher()->launch && join_path(path, folder, name);
}

static void find_marked_run(char name[NAME_MAX + 1])
{
    const char *place = process_settings()->dir;
    int marked = 0;
    DIR *listing = opendir(place);
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        char folder[PATH_MAX], mark[PATH_MAX];
        if (join_path(folder, place, entry->d_name) && mark_path(mark, folder) &&
            access(mark, F_OK) == 0 && marked++ == 0)
            snprintf(name, NAME_MAX + 1, "%s", entry->d_name);
    }
    if (listing)
        closedir(listing);
    if (marked != 1)
        snprintf(name, NAME_MAX + 1, UNKNOWN_PARENT);
}

void spawn_find_parent(char name[NAME_MAX + 1])
{
    MPI_Comm parent = MPI_COMM_NULL;
    PMPI_Comm_get_parent(&parent);
    if (parent == MPI_COMM_NULL)
        return;
    const char *told = getenv(PARENT_VARIABLE);
    if (told)
        snprintf(name, NAME_MAX + 1, "%s", told);
    else
        find_marked_run(name);
}

#ifdef OPEN_MPI
static void add_variable(struct buffer *lines, const char *variable, const char *value)
{
    size_t length = lines->size + strlen(variable) + strlen(value) + 2;
    if (length < MPI_MAX_INFO_VAL - 1 && !strchr(value, '\n'))
        buffer_printf(lines, "%s%s=%s", lines->size ? "\n" : "", variable, value);
    else
        note("%s is too long to pass on to a spawned job; set it for mpiexec instead", variable);
}

static void add_settings(struct buffer *lines)
{
    for (const struct setting *setting = setting_table; setting->name; setting++) {
        char variable[SETTING_NAME_SIZE];
        struct buffer value = {0};
        setting_variable(setting, variable);
        setting_format(setting, process_settings(), &value);
        if (strcmp(buffer_text(&value), setting->initial) != 0)
            add_variable(lines, variable, buffer_text(&value));
        buffer_free(&value);
    }
}

/* Open MPI takes the children's variables from the key "env", one to a line. */
static MPI_Info with_our_variables(MPI_Info info)
{
    char given[MPI_MAX_INFO_VAL + 1] = "";
    struct buffer lines = {0};
    MPI_Info extended;
    if (info == MPI_INFO_NULL)
        PMPI_Info_create(&extended);
    else
        PMPI_Info_dup(info, &extended);
    PMPI_Info_get(extended, "env", MPI_MAX_INFO_VAL, given, &(int){0});
    buffer_append_text(&lines, given);
    add_settings(&lines);
    const char *preloaded = getenv("LD_PRELOAD");
    if (preloaded && getenv(STARTED_VARIABLE) && !strstr(given, "LD_PRELOAD="))
        add_variable(&lines, "LD_PRELOAD", preloaded);
    /* Without this one the mark still leads to us. */
    if (lines.size + sizeof PARENT_VARIABLE + strlen(base_name(run_folder())) + 2 <
        MPI_MAX_INFO_VAL)
        add_variable(&lines, PARENT_VARIABLE, base_name(run_folder()));
    if (lines.size > 0)
        PMPI_Info_set(extended, "env", buffer_text(&lines));
    buffer_free(&lines);
    return extended;
}

static struct spawn extend_infos(int count, struct handles infos)
{
    MPI_Info *extended = calloc((size_t)count, sizeof(MPI_Info) + sizeof(MPI_Fint));
    if (!extended)
        return (struct spawn){0};
    struct spawn spawn = {count, extended, (MPI_Fint *)(extended + count)};
    for (int i = 0; i < count; i++) {
        spawn.infos[i] = with_our_variables(HANDLE_AT(Info, infos, i));
        spawn.fortran_infos[i] = PMPI_Info_c2f(spawn.infos[i]);
    }
    return spawn;
}
#else
static struct spawn extend_infos(int count, struct handles infos)
{
    (void)count, (void)infos;
    return (struct spawn){0};
}
#endif

struct spawn spawn_begin(int count, struct handles infos, int root, MPI_Comm comm)
{
    char mark[PATH_MAX];
    int rank = -1;
    if (comm == MPI_COMM_NULL || PMPI_Comm_rank(comm, &rank) != MPI_SUCCESS || rank != root ||
        !run_folder()[0])
        return (struct spawn){0};
    if (mark_path(mark, run_folder()))
        write_file_at(mark, 0, 0, "", 0);
    return count > 0 && infos.values ? extend_infos(count, infos) : (struct spawn){0};
}

void spawn_end(struct spawn *spawn)
{
    for (int i = 0; i < spawn->count; i++)
        PMPI_Info_free(&spawn->infos[i]);
    free(spawn->infos);
}
