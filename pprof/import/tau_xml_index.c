/* Locates the elements of a file in TAU's XML, and whose they are. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config.h"
#include "pprof/import/tau_xml.h"

#define TAG_BYTES 512
/* Scanned pages are given back in steps of this size, a multiple of any page size. */
#define RELEASE_STEP ((size_t)8 << 20)

struct indexer {
    struct tau_source *source;
    const char *path;
    const struct tau_place *owner;
    struct messages *messages;
    struct map threads; /* an id to a struct tau_place */
    struct tau_storage storage;
};

void tau_definitions_clear(struct tau_definitions *definitions)
{
    map_clear(&definitions->timers);
    map_clear(&definitions->events);
    pool_free(&definitions->pool);
}

static struct span attribute_of(struct span element, const char *opening)
{
    if (span_size(element) > TAG_BYTES)
        element.end = element.at + TAG_BYTES;
    struct span tag = span_split(&element, ">");
    span_split(&tag, opening);
    const char *quote = span_find(tag, "\"");
    return (struct span){tag.at, quote ? quote : tag.at};
}

static bool place_from_attributes(struct span element, struct tau_place *place)
{
    struct span node = attribute_of(element, " node=\"");
    struct span context = attribute_of(element, " context=\"");
    struct span thread = attribute_of(element, " thread=\"");
    uint32_t number = 0;
    bool unranked = span_is(node, "-1");
    bool sound = (unranked || span_take_index(&node, &number)) &&
                 span_take_index(&context, &place->context) &&
                 span_take_index(&thread, &place->thread);
    place->node = unranked ? -1 : (int32_t)number;
    return sound;
}

static bool find_place(struct indexer *indexer, struct span element, struct tau_part *part)
{
    if (indexer->owner) {
        part->place = *indexer->owner;
        return true;
    }
    bool is_thread = part->kind == TAU_XML_THREAD;
    struct span id = attribute_of(element, is_thread ? " id=\"" : " thread=\"");
    if (is_thread && place_from_attributes(element, &part->place)) {
        *(struct tau_place *)map_get(&indexer->threads, id.at, span_size(id)) = part->place;
        return true;
    }
    uint32_t known = map_find(&indexer->threads, id.at, span_size(id));
    if (known == NO_INDEX)
        return tau_take_place(&id, &part->place);
    part->place = *(const struct tau_place *)map_value(&indexer->threads, known);
    return true;
}

static void learn_definitions(struct indexer *indexer, const struct tau_part *part, bool shared)
{
    struct tau_source *source = indexer->source;
    struct tau_definitions unshared = {0};
    struct tau_xml_target target = {source, shared ? &source->shared : &unshared, NULL, source,
                                    indexer->messages};
    struct span text;
    const char *problem = tau_load(part, SIZE_MAX, &indexer->storage, &text);
    if (problem)
        messages_add(indexer->messages, SEVERITY_DAMAGE, "cannot read %s: %s", part->path, problem);
    else
        tau_xml_parse(&target, part, indexer->storage.bytes, span_size(text));
    tau_definitions_clear(&unshared);
}

static void add_element(struct indexer *indexer, struct tau_part part, struct span element)
{
    part.size = span_size(element);
    bool defines = part.kind == TAU_XML_DEFINITIONS;
    bool shared = defines && span_is(attribute_of(element, " thread=\""), "*");
    if (shared || (defines && indexer->source->metrics.count == 0))
        learn_definitions(indexer, &part, shared);
    if (shared)
        return;
    if (find_place(indexer, element, &part))
        LIST_APPEND(indexer->source->parts, part);
    else
        messages_add(indexer->messages, SEVERITY_DAMAGE,
                     "%s: skipped %zu bytes at offset %zu that name no thread", indexer->path,
                     span_size(element), (size_t)part.offset);
}

/* Takes the opening of an element that belongs to a thread. */
static bool take_opening(struct span *rest, enum tau_part_kind *kind)
{
    if (span_take(rest, "<thread "))
        *kind = TAU_XML_THREAD;
    else if (span_take(rest, "<definitions "))
        *kind = TAU_XML_DEFINITIONS;
    else if (span_take(rest, "<profile "))
        *kind = TAU_XML_PROFILE;
    else
        return false;
    return true;
}

/* TAU puts no line end in CDATA, which confines one that has lost its closing. */
static void skip_verbatim(struct span *rest)
{
    while (span_size(*rest) && *rest->at != '\n' && !span_take(rest, "]]>"))
        rest->at++;
}

static void scan(struct indexer *indexer, char *bytes, size_t size)
{
    struct span rest = {bytes, bytes + size};
    struct tau_part part = {.path = indexer->path};
    const char *open = NULL; /* the element that has not ended yet */
    size_t released = 0;
    bool whole = false;
    for (const char *tag; (tag = memchr(rest.at, '<', span_size(rest)));) {
        rest.at = tag;
        enum tau_part_kind kind = TAU_TEXT;
        bool closes = span_take(&rest, "</profile_xml>");
        if (!closes && span_take(&rest, "<![CDATA[")) {
            skip_verbatim(&rest);
        } else if (closes || span_take(&rest, "<profile_xml>") || take_opening(&rest, &kind)) {
            if (open)
                add_element(indexer, part, (struct span){open, tag});
            open = kind == TAU_TEXT ? NULL : tag;
            part.kind = kind;
            part.offset = (uint64_t)(tag - bytes);
            for (; released + RELEASE_STEP <= part.offset; released += RELEASE_STEP)
                madvise(bytes + released, RELEASE_STEP, MADV_DONTNEED);
        } else {
            rest.at++;
        }
        whole = closes;
    }
    if (open)
        add_element(indexer, part, (struct span){open, rest.end});
    if (!whole)
        messages_add(indexer->messages, SEVERITY_DAMAGE,
                     part.offset || open
                         ? "%s is cut short; lost: any threads that followed byte %zu"
                         : "%s is not one of TAU's files: there is no thread in its %zu bytes",
                     indexer->path, size);
}

static const char *scan_file(struct indexer *indexer, int file)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode) || status.st_size == 0)
        return S_ISREG(status.st_mode) ? "it is empty" : "it is not a plain file";
    char *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED)
        return strerror(errno);
    scan(indexer, bytes, (size_t)status.st_size);
    munmap(bytes, (size_t)status.st_size);
    return NULL;
}

bool tau_xml_index(struct tau_source *source, const char *path, const struct tau_place *owner,
                   struct messages *messages)
{
#ifndef HAVE_EXPAT
    return FAIL(messages,
                "%s is XML, and this pprof was built without expat; install libexpat1-dev "
                "(expat-devel) and build it again",
                path);
#endif
    struct indexer indexer = {source, path, owner, messages,
                              .threads.value_size = sizeof(struct tau_place)};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    const char *problem = file < 0 ? strerror(errno) : scan_file(&indexer, file);
    if (problem)
        messages_add(messages, SEVERITY_DAMAGE, "cannot read %s: %s", path, problem);
    if (file >= 0)
        close(file);
    map_clear(&indexer.threads);
    free(indexer.storage.bytes);
    return true;
}
