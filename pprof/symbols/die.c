#include "config.h"
#ifdef HAVE_LIBDWARF

#include "pprof/symbols/die.h"

#include <string.h>

/* With a handler, calls that are given no error argument just return DW_DLV_ERROR. */
static void ignore_error(Dwarf_Error error, Dwarf_Ptr argument)
{
    (void)error;
    (void)argument;
}

#ifdef DW_DLC_READ /* libdwarf 20210528 and older */
#define INIT_DEBUG(descriptor, ...) dwarf_init_b(descriptor, DW_DLC_READ, __VA_ARGS__)
#define FINISH_DEBUG(debug) dwarf_finish(debug, NULL)
#else
#define INIT_DEBUG dwarf_init_b
#define FINISH_DEBUG dwarf_finish
#endif

Dwarf_Debug debug_open(const struct elf_file *file)
{
    Dwarf_Debug debug = NULL;
    Dwarf_Error error = NULL;
    int result =
        INIT_DEBUG(file->descriptor, DW_GROUPNUMBER_ANY, ignore_error, NULL, &debug, &error);
    if (result == DW_DLV_ERROR)
        dwarf_dealloc_error(NULL, error);
    return result == DW_DLV_OK ? debug : NULL;
}

void debug_close(Dwarf_Debug debug)
{
    if (debug)
        FINISH_DEBUG(debug);
}

Dwarf_Die debug_next_unit(Dwarf_Debug debug, uint64_t *split_id)
{
    Dwarf_Unsigned length, type_offset, next;
    Dwarf_Half version, address_size, offset_size, extension_size, type;
    Dwarf_Off abbreviations;
    Dwarf_Sig8 signature = {0};
    while (dwarf_next_cu_header_d(debug, true, &length, &version, &abbreviations, &address_size,
                                  &offset_size, &extension_size, &signature, &type_offset, &next,
                                  &type, NULL) == DW_DLV_OK) {
        Dwarf_Die root = NULL;
        if (type == DW_UT_type || type == DW_UT_split_type ||
            dwarf_siblingof_b(debug, NULL, true, &root, NULL) != DW_DLV_OK)
            continue;
        memcpy(split_id, &signature, sizeof *split_id);
        if (version < 5)
            *split_id = die_number(debug, root, DW_AT_GNU_dwo_id);
        return root;
    }
    return NULL;
}

Dwarf_Die die_at(Dwarf_Debug debug, uint64_t offset)
{
    Dwarf_Die die = NULL;
    return dwarf_offdie_b(debug, offset, true, &die, NULL) == DW_DLV_OK ? die : NULL;
}

Dwarf_Die die_first_child(Dwarf_Die die)
{
    Dwarf_Die child = NULL;
    return dwarf_child(die, &child, NULL) == DW_DLV_OK ? child : NULL;
}

Dwarf_Die die_next(Dwarf_Debug debug, Dwarf_Die die)
{
    Dwarf_Die next = NULL;
    int result = dwarf_siblingof_b(debug, die, true, &next, NULL);
    die_release(die);
    return result == DW_DLV_OK ? next : NULL;
}

void die_release(Dwarf_Die die)
{
    if (die)
        dwarf_dealloc_die(die);
}

uint64_t die_offset(Dwarf_Die die)
{
    Dwarf_Off offset = 0;
    return dwarf_dieoffset(die, &offset, NULL) == DW_DLV_OK ? offset : 0;
}

unsigned die_tag(Dwarf_Die die)
{
    Dwarf_Half tag = 0;
    return dwarf_tag(die, &tag, NULL) == DW_DLV_OK ? tag : 0;
}

bool die_has(Dwarf_Die die, Dwarf_Half name)
{
    Dwarf_Bool present = false;
    return dwarf_hasattr(die, name, &present, NULL) == DW_DLV_OK && present;
}

static Dwarf_Attribute find_attribute(Dwarf_Die die, Dwarf_Half name, Dwarf_Half *form)
{
    Dwarf_Attribute attribute = NULL;
    if (dwarf_attr(die, name, &attribute, NULL) != DW_DLV_OK)
        return NULL;
    if (form && dwarf_whatform(attribute, form, NULL) != DW_DLV_OK)
        *form = 0;
    return attribute;
}

typedef int number_reader(Dwarf_Attribute attribute, Dwarf_Unsigned *value, Dwarf_Error *error);

static uint64_t read_number(Dwarf_Die die, Dwarf_Half name, number_reader *read, Dwarf_Half *form)
{
    Dwarf_Attribute attribute = find_attribute(die, name, form);
    if (!attribute)
        return 0;
    Dwarf_Unsigned value = 0;
    int result = read(attribute, &value, NULL);
    dwarf_dealloc_attribute(attribute);
    return result == DW_DLV_OK ? value : 0;
}

/* libdwarf 20210528 gives the value of an implicit constant only in the list of all attributes. */
static uint64_t listed_number(Dwarf_Debug debug, Dwarf_Die die, Dwarf_Half name)
{
    Dwarf_Attribute *attributes;
    Dwarf_Signed count, value = 0;
    if (dwarf_attrlist(die, &attributes, &count, NULL) != DW_DLV_OK)
        return 0;
    for (Dwarf_Signed i = 0; i < count; i++) {
        Dwarf_Half listed_name;
        if (dwarf_whatattr(attributes[i], &listed_name, NULL) == DW_DLV_OK && listed_name == name)
            dwarf_formsdata(attributes[i], &value, NULL);
        dwarf_dealloc_attribute(attributes[i]);
    }
    dwarf_dealloc(debug, attributes, DW_DLA_LIST);
    return (uint64_t)value;
}

uint64_t die_number(Dwarf_Debug debug, Dwarf_Die die, Dwarf_Half name)
{
    Dwarf_Half form = 0;
    uint64_t value = read_number(die, name, dwarf_formudata, &form);
    return form == DW_FORM_implicit_const ? listed_number(debug, die, name) : value;
}

Dwarf_Half die_form(Dwarf_Die die, Dwarf_Half name)
{
    Dwarf_Half form = 0;
    Dwarf_Attribute attribute = find_attribute(die, name, &form);
    if (attribute)
        dwarf_dealloc_attribute(attribute);
    return form;
}

uint64_t die_address_or_index(Dwarf_Die die, Dwarf_Half name, bool *is_index)
{
    Dwarf_Half form = die_form(die, name);
    *is_index = form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index ||
                (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4);
    if (*is_index)
        return read_number(die, name, dwarf_get_debug_addr_index, NULL);
    return form == DW_FORM_addr ? read_number(die, name, dwarf_formaddr, NULL) : 0;
}

uint64_t die_section_offset(Dwarf_Die die, Dwarf_Half name)
{
    return read_number(die, name, dwarf_global_formref, NULL);
}

uint64_t die_reference(Dwarf_Die die, Dwarf_Half name, bool *is_in_dwz_file)
{
    Dwarf_Half form = 0;
    uint64_t offset = read_number(die, name, dwarf_global_formref, &form);
    *is_in_dwz_file = form == DW_FORM_GNU_ref_alt;
    /* These lead into type units and supplementary files, which are not read. */
    if (form == DW_FORM_ref_sig8 || form == DW_FORM_ref_sup4 || form == DW_FORM_ref_sup8)
        return 0;
    return offset;
}

const char *die_text(Dwarf_Die die, Dwarf_Half name)
{
    Dwarf_Attribute attribute = find_attribute(die, name, NULL);
    if (!attribute)
        return NULL;
    char *text = NULL;
    int result = dwarf_formstring(attribute, &text, NULL);
    dwarf_dealloc_attribute(attribute);
    /* Without the dwz file, libdwarf succeeds and gives a placeholder. */
    return result == DW_DLV_OK && text[0] && !strstr(text, "<DW_FORM_") ? text : NULL;
}

#endif
