/* Finds the line at which each function starts, in the line programs of DWARF 2 to 5. */
#include <limits.h>
#include <string.h>

#include "lib/features/functions/symbol_list.h"

#define MOST_FORMATS 8

/* The numbers below are DWARF's. */
enum {
    LINE_EXTENDED,
    LINE_COPY,
    LINE_ADVANCE_PC,
    LINE_ADVANCE_LINE,
    LINE_SET_FILE,
    LINE_NEGATE_STMT = 6,
    LINE_CONST_ADD_PC = 8,
    LINE_FIXED_ADVANCE_PC,
};
enum {
    EXTENDED_END_SEQUENCE = 1,
    EXTENDED_SET_ADDRESS,
};
enum {
    CONTENT_PATH = 1,
    CONTENT_FOLDER,
};
enum {
    FORM_DATA2 = 0x05,
    FORM_DATA4,
    FORM_DATA8,
    FORM_STRING,
    FORM_BLOCK,
    FORM_DATA1 = 0x0b,
    FORM_STRP = 0x0e,
    FORM_UDATA,
    FORM_DATA16 = 0x1e,
    FORM_LINE_STRP,
};

struct entry {
    const char *path;
    uint64_t folder;
    size_t joined; /* an offset in the list's paths, once it is needed */
};

struct reader {
    struct symbol_list *list;
    const struct elf_image *image;
    struct cursor line_texts, texts;
    struct buffer folders, files, texts_space;

    unsigned version, offset_size, instruction_size, line_range, opcode_base;
    int line_base;
    bool starts_as_statement;
    struct cursor operand_counts;
};

struct position {
    uint64_t address, file;
    unsigned line;
    struct symbol *next; /* the first function not yet passed; NULL in code that was discarded */
    bool is_statement;
    const struct symbol *placed; /* the latest that this sequence gave a line */
    bool is_placed_for_good;
};

static uint64_t read_field(struct reader *reader, struct cursor *in, uint64_t form,
                           const char **text)
{
    static const unsigned char sizes[] = {
        [FORM_DATA1] = 1, [FORM_DATA2] = 2, [FORM_DATA4] = 4, [FORM_DATA8] = 8, [FORM_DATA16] = 16};
    if (form == FORM_STRP && !reader->texts.at)
        reader->texts = elf_image_content(
            reader->image, elf_image_section(reader->image, ".debug_str"), &reader->texts_space);
    if (form == FORM_STRING)
        *text = take_text(in);
    else if (form == FORM_STRP || form == FORM_LINE_STRP)
        *text = text_at(form == FORM_STRP ? reader->texts : reader->line_texts,
                        take_number(in, reader->offset_size));
    else if (form == FORM_UDATA)
        return decode_uint(in);
    else if (form == FORM_BLOCK)
        decode_bytes(in);
    else if (form < sizeof sizes && sizes[form])
        return take_number(in, sizes[form]);
    else
        cursor_fail(in);
    return 0;
}

static void read_entries(struct reader *reader, struct cursor *in, struct buffer *entries)
{
    uint64_t contents[MOST_FORMATS], forms[MOST_FORMATS], count = take_number(in, 1);
    if (count > MOST_FORMATS) {
        cursor_fail(in);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        contents[i] = decode_uint(in);
        forms[i] = decode_uint(in);
    }
    for (size_t left = decode_count(in); left > 0 && count > 0 && !in->failed; left--) {
        struct entry entry = {.path = ""};
        for (size_t i = 0; i < count; i++) {
            const char *text = "";
            uint64_t number = read_field(reader, in, forms[i], &text);
            if (contents[i] == CONTENT_PATH)
                entry.path = text;
            else if (contents[i] == CONTENT_FOLDER)
                entry.folder = number;
        }
        buffer_append(entries, &entry, sizeof entry);
    }
}

/* Before version 5, both lists count from 1. */
static void read_old_entries(struct cursor *in, struct buffer *entries, bool are_files)
{
    struct entry entry = {.path = ""};
    do {
        if (are_files && *entry.path) {
            entry.folder = decode_uint(in);
            decode_uint(in);
            decode_uint(in);
        }
        buffer_append(entries, &entry, sizeof entry);
    } while (*(entry.path = take_text(in)));
}

static bool read_header(struct reader *reader, struct cursor *unit)
{
    reader->version = (unsigned)take_number(unit, 2);
    take_bytes(unit, reader->version >= 5 ? 2 : 0);
    struct cursor in = take_bytes(unit, take_number(unit, reader->offset_size));
    reader->instruction_size = (unsigned)take_number(&in, 1);
    take_bytes(&in, reader->version >= 4);
    reader->starts_as_statement = take_number(&in, 1);
    reader->line_base = (int)(take_number(&in, 1) ^ 0x80) - 0x80;
    reader->line_range = (unsigned)take_number(&in, 1);
    reader->opcode_base = (unsigned)take_number(&in, 1);
    reader->operand_counts = take_bytes(&in, reader->opcode_base - 1);
    buffer_clear(&reader->folders);
    buffer_clear(&reader->files);
    if (reader->version >= 5) {
        read_entries(reader, &in, &reader->folders);
        read_entries(reader, &in, &reader->files);
    } else {
        read_old_entries(&in, &reader->folders, false);
        read_old_entries(&in, &reader->files, true);
    }
    return !in.failed && reader->version >= 2 && reader->version <= 5 && reader->line_range > 0;
}

static struct entry *entry_at(const struct buffer *entries, uint64_t index)
{
    return index < entries->size / sizeof(struct entry) ? (struct entry *)entries->bytes + index
                                                        : NULL;
}

/* Takes out "." and "folder/..", so that a header has one path wherever it was included from. */
static void append_steps(struct buffer *paths, size_t start, const char *path)
{
    if (*path == '/') {
        paths->size = start;
        buffer_append_text(paths, "/");
    }
    for (size_t length; *(path += strspn(path, "/")) && !paths->failed; path += length) {
        length = strcspn(path, "/");
        size_t last = paths->size;
        while (last > start && paths->bytes[last - 1] != '/')
            last--;
        bool has_last = last < paths->size, is_dots = strspn(path, ".") == length;
        if (is_dots && length == 2 && has_last && paths->bytes[last] != '.') {
            paths->size = last > start + 1 ? last - 1 : last;
        } else if ((!is_dots || length > 1) && paths->size - start + length < PATH_MAX) {
            buffer_append(paths, "/", has_last);
            buffer_append(paths, path, length);
        }
    }
}

static size_t path_of(struct reader *reader, uint64_t index)
{
    struct entry *file = entry_at(&reader->files, index);
    struct buffer *paths = &reader->list->paths;
    if (!file || file->joined)
        return file ? file->joined : 0;
    const struct entry *top = entry_at(&reader->folders, 0);
    const struct entry *folder = file->folder ? entry_at(&reader->folders, file->folder) : NULL;
    size_t start = paths->size;
    append_steps(paths, start, top ? top->path : "");
    append_steps(paths, start, folder ? folder->path : "");
    append_steps(paths, start, file->path);
    buffer_append(paths, "", 1);
    return file->joined = paths->failed ? 0 : start;
}

static struct position start_of_sequence(const struct reader *reader)
{
    return (struct position){.file = 1, .line = 1, .is_statement = reader->starts_as_statement};
}

/* Without padding, the last row of the function before can lie at this one's start. That row is no
 * statement, so the first that is one counts. */
static void add_row(struct reader *reader, struct position *at)
{
    const struct symbol *end = reader->list->items + reader->list->count;
    while (at->next && at->next < end && at->next->address < at->address)
        at->next++;
    if (!at->next || at->next == end || at->next->address != at->address)
        return;
    if (!at->next->line ||
        (at->placed == at->next && !at->is_placed_for_good && at->is_statement)) {
        at->next->file = path_of(reader, at->file);
        at->next->line = at->line;
        at->placed = at->next;
        at->is_placed_for_good = at->is_statement;
    }
}

static unsigned take_signed(struct cursor *in)
{
    const unsigned char *start = in->at;
    unsigned value = (unsigned)decode_uint(in), bits = 7 * (unsigned)(in->at - start);
    return bits && bits < 32 && value >> (bits - 1) ? value | ~0U << bits : value;
}

static void run_extended(struct reader *reader, struct cursor in, struct position *at)
{
    uint64_t opcode = take_number(&in, 1);
    if (opcode == EXTENDED_END_SEQUENCE) {
        /* What starts here belongs to another sequence. */
        if (at->next && at->placed == at->next && at->next->address == at->address)
            at->next->file = at->next->line = 0;
        *at = start_of_sequence(reader);
    } else if (opcode == EXTENDED_SET_ADDRESS) {
        at->address = take_number(&in, cursor_left(&in));
        at->next = at->address > 1 ? symbol_list_from(reader->list, at->address) : NULL;
    }
}

static void run_program(struct reader *reader, struct cursor in)
{
    for (struct position at = start_of_sequence(reader); cursor_left(&in);) {
        unsigned opcode = *in.at++, special = opcode - reader->opcode_base;
        uint64_t step = reader->instruction_size;
        if (opcode >= reader->opcode_base) {
            at.address += special / reader->line_range * step;
            at.line += (unsigned)reader->line_base + special % reader->line_range;
            add_row(reader, &at);
        } else if (opcode == LINE_EXTENDED) {
            run_extended(reader, decode_bytes(&in), &at);
        } else if (opcode == LINE_COPY) {
            add_row(reader, &at);
        } else if (opcode == LINE_ADVANCE_PC) {
            at.address += decode_uint(&in) * step;
        } else if (opcode == LINE_ADVANCE_LINE) {
            at.line += take_signed(&in);
        } else if (opcode == LINE_SET_FILE) {
            at.file = decode_uint(&in);
        } else if (opcode == LINE_NEGATE_STMT) {
            at.is_statement = !at.is_statement;
        } else if (opcode == LINE_CONST_ADD_PC) {
            at.address += (255 - reader->opcode_base) / reader->line_range * step;
        } else if (opcode == LINE_FIXED_ADVANCE_PC) {
            at.address += take_number(&in, 2);
        } else {
            for (unsigned left = reader->operand_counts.at[opcode - 1]; left > 0; left--)
                decode_uint(&in);
        }
    }
}

void symbol_list_add_lines(struct symbol_list *list, const struct elf_image *image)
{
    if (list->count == 0)
        return;
    struct buffer space = PAGED_BUFFER, texts_space = PAGED_BUFFER;
    struct reader reader = {.list = list,
                            .image = image,
                            .folders = PAGED_BUFFER,
                            .files = PAGED_BUFFER,
                            .texts_space = PAGED_BUFFER};
    reader.line_texts =
        elf_image_content(image, elf_image_section(image, ".debug_line_str"), &texts_space);
    struct cursor in = elf_image_content(image, elf_image_section(image, ".debug_line"), &space);
    while (cursor_left(&in)) {
        uint64_t length = take_number(&in, 4);
        reader.offset_size = length == UINT32_MAX ? 8 : 4;
        struct cursor unit = take_bytes(&in, length == UINT32_MAX ? take_number(&in, 8) : length);
        if (read_header(&reader, &unit))
            run_program(&reader, unit);
    }
    buffer_free(&reader.folders);
    buffer_free(&reader.files);
    buffer_free(&reader.texts_space);
    buffer_free(&texts_space);
    buffer_free(&space);
}
