/* An OTF2 archive, written one location at a time. */
#include "pprof/convert/exports.h"
#include "pprof/convert/otf2_names.h"

#ifdef CAN_USE_OTF2

#include <errno.h>
#include <stdlib.h>

#include "lib/base/version.h"
#include "pprof/convert/otf2_output.h"
#include "pprof/export/output_folder.h"
#include "pprof/import/span.h"

#define ARCHIVE "traces"
#define EVENT_CHUNK_BYTES (UINT64_C(1) << 20)
#define SMALLEST_DEFINITION_CHUNK (UINT64_C(1) << 18)

static bool is_of_archive(const char *text)
{
    struct span name = span_of(text);
    uint32_t location;
    if (span_take(&name, ARCHIVE))
        return span_is(name, "") || span_is(name, ".otf2") || span_is(name, ".def");
    return span_take_index(&name, &location) && (span_is(name, ".evt") || span_is(name, ".def"));
}

static OTF2_FlushType always_flush(void *state, OTF2_FileType type, OTF2_LocationRef location,
                                   void *caller, bool is_final)
{
    (void)state, (void)type, (void)location, (void)caller, (void)is_final;
    return OTF2_FLUSH;
}

/* With one chunk for each writer, libotf2 writes it out whenever it is full. */
static void *give_chunk(void *state, OTF2_FileType type, OTF2_LocationRef location, void **given,
                        uint64_t size)
{
    (void)state, (void)type, (void)location;
    return *given ? NULL : (*given = malloc(size));
}

static void take_chunk_back(void *state, OTF2_FileType type, OTF2_LocationRef location,
                            void **given, bool is_final)
{
    (void)state, (void)type, (void)location, (void)is_final;
    free(*given);
    *given = NULL;
}

/* Some failures of libotf2 show only here. */
static OTF2_ErrorCode note_error(void *state, const char *file, uint64_t line, const char *function,
                                 OTF2_ErrorCode code, const char *format, va_list arguments)
{
    (void)file, (void)line, (void)function, (void)format, (void)arguments;
    if (state && code > OTF2_SUCCESS)
        otf2_check(state, code);
    return code;
}

/* A group of all threads, and the longest name, must each fit. */
static uint64_t definition_chunk_size(const struct excerpt *excerpt)
{
    const struct run *run = &excerpt->study->run;
    uint64_t size = 10 * (run->size + excerpt->threads.count);
    for (size_t i = 0; i < run->catalog.names.count; i++)
        if (run->catalog.names.entries[i].size > size)
            size = run->catalog.names.entries[i].size;
    size += SMALLEST_DEFINITION_CHUNK;
    return size < OTF2_CHUNK_SIZE_MAX ? size : OTF2_CHUNK_SIZE_MAX;
}

/* `place` is that of its thread, if it has one. */
static void write_location(struct otf2_output *output, struct output_location location,
                           const size_t *place)
{
    OTF2_EvtWriter *events = OTF2_Archive_GetEvtWriter(output->archive, output->locations.count);
    OTF2_DefWriter *definitions =
        OTF2_Archive_GetDefWriter(output->archive, output->locations.count);
    if (!events || !definitions) {
        otf2_check(output, OTF2_ERROR_FILE_CAN_NOT_OPEN);
        return;
    }
    if (place)
        otf2_write_events(output, *place, events);
    otf2_check(output, OTF2_EvtWriter_GetNumberOfEvents(events, &location.events));
    otf2_check(output, OTF2_Archive_CloseEvtWriter(output->archive, events));
    otf2_check(output, OTF2_Archive_CloseDefWriter(output->archive, definitions));
    LIST_APPEND(output->locations, location);
}

/* Ranks and threads without events have locations too, so that the others keep their numbers. */
static void write_locations(struct otf2_output *output)
{
    const struct excerpt *excerpt = output->excerpt;
    size_t place = 0;
    for (uint32_t rank = 0; rank < excerpt->study->run.size; rank++) {
        for (uint32_t number = 0; !output->error; number++) {
            const struct trace_thread *next =
                place < excerpt->threads.count ? excerpt_thread(excerpt, place) : NULL;
            bool has_more = next && next->rank == rank,
                 is_next = has_more && next->number == number;
            if (number > 0 && !has_more)
                break;
            write_location(output,
                           (struct output_location){rank, number, is_next ? next->name : "", 0},
                           is_next ? &place : NULL);
            place += is_next;
        }
        pending_clear(&output->requests);
    }
}

static void write_archive(struct otf2_output *output)
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};
    static const OTF2_MemoryCallbacks memory = {give_chunk, take_chunk_back};
    OTF2_Archive *archive = output->archive;
    const char *command = run_fact(&output->excerpt->study->run, "command");
    otf2_check(output, OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL));
    otf2_check(output, OTF2_Archive_SetMemoryCallbacks(archive, &memory, NULL));
    otf2_check(output, OTF2_Archive_SetSerialCollectiveCallbacks(archive));
    otf2_check(output, OTF2_Archive_SetCreator(archive, OWN_CREATOR PROFMPI_VERSION));
    if (command && strlen(command) < TRACE_LONGEST_TEXT)
        otf2_check(output, OTF2_Archive_SetDescription(archive, command));
    otf2_check(output, OTF2_Archive_OpenEvtFiles(archive));
    otf2_check(output, OTF2_Archive_OpenDefFiles(archive));
    write_locations(output);
    otf2_check(output, OTF2_Archive_CloseEvtFiles(archive));
    otf2_check(output, OTF2_Archive_CloseDefFiles(archive));
    OTF2_GlobalDefWriter *definitions =
        output->error ? NULL : OTF2_Archive_GetGlobalDefWriter(archive);
    if (definitions)
        otf2_write_definitions(output, definitions);
    otf2_check(output, OTF2_Archive_Close(archive));
}

static void free_output(struct otf2_output *output)
{
    OTF2_AttributeList_Delete(output->attributes);
    census_free(&output->census);
    map_clear(&output->strings);
    map_clear(&output->regions);
    map_clear(&output->metrics);
    map_clear(&output->handles);
    map_clear(&output->files);
    free(output->locations.items);
}

bool export_otf2(struct excerpt *excerpt)
{
    struct output_folder folder;
    if (!output_folder_open(&folder, excerpt->study, is_of_archive))
        return false;
    struct otf2_output output = {
        .excerpt = excerpt, .census = census_take(excerpt), .attributes = OTF2_AttributeList_New()};
    OTF2_Error_RegisterCallback(note_error, &output);
    output.archive = OTF2_Archive_Open(folder.draft, ARCHIVE, OTF2_FILEMODE_WRITE,
                                       EVENT_CHUNK_BYTES, definition_chunk_size(excerpt),
                                       OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    if (output.archive)
        write_archive(&output);
    else
        otf2_check(&output, OTF2_ERROR_FILE_CAN_NOT_OPEN);
    OTF2_Error_RegisterCallback(note_error, NULL);
    if (output.error) {
        messages_add(excerpt->study->messages, SEVERITY_ERROR, "cannot write in %s: %s",
                     folder.path, OTF2_Error_GetDescription(output.error));
        folder.error = ECANCELED;
    }
    free_output(&output);
    return output_folder_close(&folder);
}

#else

bool export_otf2(struct excerpt *excerpt)
{
    return FAIL(excerpt->study->messages, "cannot write OTF2: " OTF2_IS_ABSENT);
}

#endif
