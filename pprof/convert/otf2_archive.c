/* Walks an OTF2 archive, one location at a time. All of this runs in a process of its own. */
#include "pprof/convert/otf2_names.h"

#ifdef CAN_USE_OTF2

#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "pprof/convert/otf2_events.h"
#include "pprof/util/units.h"

struct archive {
    const char *path;
    int stem; /* the length of the path without its suffix */
    OTF2_Reader *reader;
    OTF2_EvtReaderCallbacks *callbacks;
    struct definitions definitions;
    bool needs_local_definitions;
    bool has_plain_files;
    uint64_t samples;
};

static OTF2_ErrorCode keep_quiet(void *state, const char *file, uint64_t line, const char *function,
                                 OTF2_ErrorCode code, const char *format, va_list arguments)
{
    (void)state, (void)file, (void)line, (void)function, (void)format, (void)arguments;
    return code;
}

static const char *file_of(struct archive *archive, uint64_t location, const char *suffix)
{
    return pool_printf(&archive->definitions.pool, "%.*s/%" PRIu64 "%s", archive->stem,
                       archive->path, location, suffix);
}

/* No file has more records than bytes. The bound ends a loop over a damaged one. */
static uint64_t most_records(const struct archive *archive, const char *file)
{
    struct stat status;
    return archive->has_plain_files && stat(file, &status) == 0 ? (uint64_t)status.st_size
                                                                : OTF2_UNDEFINED_UINT64;
}

/* They map the location's own numbers to the global ones, and correct its clock. */
static void read_local_definitions(struct archive *archive, uint64_t location)
{
    const char *file = file_of(archive, location, ".def");
    uint64_t most = most_records(archive, file), count = 0;
    OTF2_DefReader *reader = OTF2_Reader_GetDefReader(archive->reader, location);
    bool is_intact =
        reader ? !OTF2_Reader_ReadLocalDefinitions(archive->reader, reader, most, &count) &&
                     count < most
               : most == OTF2_UNDEFINED_UINT64 && !archive->needs_local_definitions;
    if (!is_intact)
        relay_message(SEVERITY_DAMAGE,
                      "%s is missing or damaged; that thread's names, peers and times may be wrong",
                      file);
    if (reader)
        OTF2_Reader_CloseDefReader(archive->reader, reader);
}

/* NULL, or what is wrong with the file. */
static const char *read_events(struct archive *archive, const struct archive_thread *thread,
                               const char *file)
{
    OTF2_EvtReader *reader = OTF2_Reader_GetEvtReader(archive->reader, thread->location);
    uint64_t most = most_records(archive, file), count = 0;
    if (!reader && most == OTF2_UNDEFINED_UINT64)
        return thread->events ? "is missing" : NULL;
    if (!reader)
        return "cannot be read";
    read_local_definitions(archive, thread->location);
    struct translation translation = {.definitions = &archive->definitions, .rank = thread->rank};
    OTF2_Reader_RegisterEvtCallbacks(archive->reader, reader, archive->callbacks, &translation);
    OTF2_ErrorCode error = OTF2_Reader_ReadLocalEvents(archive->reader, reader, most, &count);
    OTF2_Reader_CloseEvtReader(archive->reader, reader);
    pending_clear(&translation.transfers);
    archive->samples += translation.samples;
    if (error || count == most || translation.went_back)
        return "is cut short or damaged";
    if (count < thread->events && thread->events != OTF2_UNDEFINED_UINT64)
        relay_message(SEVERITY_DAMAGE, "%s has only %" PRIu64 " of its %" PRIu64 " records", file,
                      count, thread->events);
    if (translation.undefined_references)
        relay_message(SEVERITY_DAMAGE,
                      "%s: left out %" PRIu64 " record%s whose definition is missing", file,
                      translation.undefined_references, plural(translation.undefined_references));
    return NULL;
}

static void relay_thread(struct archive *archive, size_t place)
{
    const struct archive_thread *thread = &archive->definitions.threads.items[place];
    relay_send(
        &(struct relay){.type = RELAY_THREAD, .numbers = {thread->rank, thread->number, place}},
        thread->host, thread->name);
    relay_flush();
    const char *file = file_of(archive, thread->location, ".evt");
    const char *problem = read_events(archive, thread, file);
    relay_send(&(struct relay){.type = RELAY_THREAD_END},
               problem ? pool_printf(&archive->definitions.pool, "%s %s", file, problem) : "",
               NULL);
}

static void describe(struct archive *archive, const char *creator, OTF2_ErrorCode error)
{
    struct definitions *definitions = &archive->definitions;
    definitions_relay(definitions);
    if (*creator)
        relay_send(&(struct relay){.type = RELAY_FACT}, "written_by", creator);
    if (definitions->started_ns)
        relay_send(&(struct relay){.type = RELAY_FACT}, "started_ns",
                   pool_printf(&definitions->pool, "%" PRIu64, definitions->started_ns));
    if (error)
        relay_message(SEVERITY_DAMAGE,
                      "%.*s.def is cut short or damaged; names and peers may be missing or wrong",
                      archive->stem, archive->path);
    if (definitions->unplaced_locations)
        relay_message(SEVERITY_NOTE, "%s: left out %zu location%s outside the ranks", archive->path,
                      definitions->unplaced_locations, plural(definitions->unplaced_locations));
}

static bool open_archive(struct archive *archive, bool describes)
{
    struct definitions *definitions = &archive->definitions;
    archive->reader = OTF2_Reader_Open(archive->path);
    if (!archive->reader || OTF2_Reader_SetSerialCollectiveCallbacks(archive->reader)) {
        relay_message(SEVERITY_ERROR,
                      "%s is not the anchor of an archive that OTF2 " OTF2_VERSION " can read",
                      archive->path);
        return false;
    }
    char *stated = NULL;
    OTF2_FileSubstrate substrate = OTF2_SUBSTRATE_UNDEFINED;
    OTF2_Reader_GetCreator(archive->reader, &stated);
    OTF2_Reader_GetFileSubstrate(archive->reader, &substrate);
    const char *creator = pool_printf(&definitions->pool, "%s", stated ? stated : "");
    free(stated);
    archive->has_plain_files = substrate == OTF2_SUBSTRATE_POSIX;
    archive->needs_local_definitions = strncmp(creator, "Score-P", strlen("Score-P")) == 0;
    definitions->is_ours = strncmp(creator, OWN_CREATOR, strlen(OWN_CREATOR)) == 0;
    OTF2_ErrorCode error = definitions_read(definitions, archive->reader);
    definitions_settle(definitions);
    if (!definitions->ranks || !definitions->ticks_per_second) {
        relay_message(SEVERITY_ERROR, "%.*s.def %s, and the events mean nothing without it",
                      archive->stem, archive->path,
                      error                ? "is missing or damaged"
                      : definitions->ranks ? "defines no clock"
                                           : "defines no thread");
        return false;
    }
    if (describes)
        describe(archive, creator, error);
    return true;
}

void otf2_relay(const char *path, uint64_t first_thread)
{
#ifdef M_PERTURB
    /* libotf2 reads on past the end of a short file. This makes it find zeros there. */
    mallopt(M_PERTURB, 0xff);
#endif
    OTF2_Error_RegisterCallback(keep_quiet, NULL);
    struct archive archive = {.path = path, .stem = (int)(strlen(path) - strlen(".otf2"))};
    if (open_archive(&archive, first_thread == 0)) {
        size_t count = archive.definitions.threads.count;
        for (size_t i = first_thread; i < count; i++)
            OTF2_Reader_SelectLocation(archive.reader,
                                       archive.definitions.threads.items[i].location);
        OTF2_Reader_OpenDefFiles(archive.reader);
        OTF2_Reader_OpenEvtFiles(archive.reader);
        archive.callbacks = translation_callbacks();
        for (size_t i = first_thread; i < count; i++)
            relay_thread(&archive, i);
    }
    if (archive.samples)
        relay_message(SEVERITY_NOTE, "%s: left out %" PRIu64 " sample%s", path, archive.samples,
                      plural(archive.samples));
    relay_send(&(struct relay){.type = RELAY_END}, NULL, NULL);
}

#endif
