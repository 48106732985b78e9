/* libdw reads only ELF files, so this reads the few forms that NVIDIA's compiler writes. */
#include "ptx/dwarf.h"

#include <dwarf.h>
#include <string.h>

#include "ptx/lexer.h"

typedef struct {
    GByteArray *bytes;
    GHashTable *symbols; /* offset -> the name written there in place of a number */
    gsize at;
} Section;

static void section_assemble(Section *section, Arena *arena, const char *text)
{
    *section = (Section){g_byte_array_new(), g_hash_table_new(NULL, NULL), 0};
    g_auto(PtxLexer) lexer;
    guint size = 1;
    ptx_lexer_init(&lexer, text + 1);
    for (; lexer.kind != TOKEN_END && *lexer.start != '}'; ptx_lexer_next(&lexer)) {
        guint64 value = lexer.kind == TOKEN_INTEGER ? lexer.bits : 0;
        if (lexer.kind == TOKEN_DIRECTIVE && lexer.start[1] == 'b') {
            size = CLAMP((guint)g_ascii_strtoull(lexer.start + 2, NULL, 10) / 8, 1, 8);
        } else if (*lexer.start == '+' || *lexer.start == '-') {
            gboolean adds = *lexer.start == '+' && section->bytes->len >= size;
            ptx_lexer_next(&lexer);
            if (adds && lexer.kind == TOKEN_INTEGER)
                memcpy(section->bytes->data + section->bytes->len - size, &lexer.bits, size);
        } else if (lexer.kind != TOKEN_MARK && *lexer.end != ':') {
            if (lexer.kind == TOKEN_WORD)
                g_hash_table_insert(section->symbols, GUINT_TO_POINTER(section->bytes->len),
                                    arena_string(arena, lexer.start, lexer.end - lexer.start));
            g_byte_array_append(section->bytes, (const guint8 *)&value, size);
        }
    }
}

static void section_clear(Section *section)
{
    g_byte_array_unref(section->bytes);
    g_hash_table_unref(section->symbols);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Section, section_clear)

static gboolean at_end(const Section *section)
{
    return section->at >= section->bytes->len;
}

static guint64 read_fixed(Section *section, guint size)
{
    guint64 value = 0;
    for (guint i = 0; i < size && !at_end(section); i++)
        value |= (guint64)section->bytes->data[section->at++] << 8 * i;
    return value;
}

static guint64 read_leb128(Section *section)
{
    guint64 value = 0;
    for (guint shift = 0;; shift += 7) {
        guint64 byte = read_fixed(section, 1);
        value |= shift < 64 ? (byte & 0x7f) << shift : 0;
        if (byte < 0x80)
            return value;
    }
}

/* A code -> the offset of its tag. */
static GHashTable *index_abbreviations(Section *abbrev)
{
    GHashTable *index = g_hash_table_new(NULL, NULL);
    for (guint64 code; (code = read_leb128(abbrev)) != 0;) {
        g_hash_table_insert(index, GSIZE_TO_POINTER(code), GSIZE_TO_POINTER(abbrev->at));
        read_leb128(abbrev);
        read_fixed(abbrev, 1);
        for (guint64 attribute = 1; attribute != 0; read_leb128(abbrev))
            attribute = read_leb128(abbrev);
    }
    return index;
}

typedef struct {
    Arena *arena;
    Section *abbrev, *info, *loc;
    gsize unit;          /* where the current unit starts */
    GHashTable *entries; /* offset -> DwarfEntry; one may be made before it is read */
} Reader;

static DwarfEntry *entry_at(Reader *reader, gsize offset)
{
    DwarfEntry *entry = g_hash_table_lookup(reader->entries, GSIZE_TO_POINTER(offset));
    if (entry == NULL) {
        entry = arena_new(reader->arena, DwarfEntry, 1);
        g_hash_table_insert(reader->entries, GSIZE_TO_POINTER(offset), entry);
    }
    return entry;
}

/* The symbol or label that stands for an address. */
static const char *read_address(Section *section)
{
    const char *name = g_hash_table_lookup(section->symbols, GSIZE_TO_POINTER(section->at));
    read_fixed(section, 8);
    return name;
}

/* A register's number encodes the letters of its name. */
static const char *read_register(Arena *arena, Section *section)
{
    /* Without optimisation, the macro evaluates its argument several times. */
    guint64 number = read_leb128(section), letters = GUINT64_TO_BE(number);
    gsize unused = 0;
    while (unused < sizeof letters && ((const char *)&letters)[unused] == '\0')
        unused++;
    return arena_string(arena, (const char *)&letters + unused, sizeof letters - unused);
}

/* [DW_OP_addr symbol | DW_OP_regx register | DW_OP_bregx register N] [DW_OP_plus_uconst N] */
static DwarfLocation *read_location(Arena *arena, Section *section, gsize end)
{
    DwarfLocation *location = arena_new(arena, DwarfLocation, 1);
    guint64 operation = read_fixed(section, 1);
    location->is_address = operation != DW_OP_regx;
    if (operation == DW_OP_addr || operation == DW_OP_regx || operation == DW_OP_bregx) {
        location->name =
            operation == DW_OP_addr ? read_address(section) : read_register(arena, section);
        location->offset = operation == DW_OP_bregx ? read_leb128(section) : 0;
        operation = section->at < end ? read_fixed(section, 1) : 0;
    }
    if (operation == DW_OP_plus_uconst)
        location->offset += read_leb128(section);
    else if (operation != 0 && location->name != NULL && *location->name == '%')
        location->name = NULL;
    section->at = end;
    return location;
}

static DwarfLocation *read_location_list(Reader *reader, gsize offset)
{
    Section *loc = reader->loc;
    DwarfLocation *first = NULL;
    loc->at = offset;
    for (DwarfLocation **tail = &first;; tail = &(*tail)->next) {
        const char *from = read_address(loc), *to = read_address(loc);
        if (from == NULL || to == NULL)
            return first;
        gsize length = read_fixed(loc, 2);
        *tail = read_location(reader->arena, loc, loc->at + length);
        (*tail)->from = from;
        (*tail)->to = to;
    }
}

static const char *read_string(Reader *reader)
{
    Section *info = reader->info;
    gsize start = info->at;
    while (read_fixed(info, 1) != 0) {
    }
    return arena_string(reader->arena, (const char *)info->bytes->data + start, info->at - start);
}

/* A number, a reference's offset, or the length of a block. */
static gboolean read_number(Section *info, guint64 form, guint64 *number)
{
    static const guint8 sizes[] = {
        [DW_FORM_addr] = 8,  [DW_FORM_block1] = 1, [DW_FORM_block2] = 2,     [DW_FORM_block4] = 4,
        [DW_FORM_data1] = 1, [DW_FORM_data2] = 2,  [DW_FORM_data4] = 4,      [DW_FORM_data8] = 8,
        [DW_FORM_flag] = 1,  [DW_FORM_strp] = 4,   [DW_FORM_ref1] = 1,       [DW_FORM_ref2] = 2,
        [DW_FORM_ref4] = 4,  [DW_FORM_ref8] = 8,   [DW_FORM_sec_offset] = 4, [DW_FORM_ref_addr] = 8,
    };
    if (form == DW_FORM_flag_present)
        *number = 1;
    else if (form == DW_FORM_udata || form == DW_FORM_sdata || form == DW_FORM_block ||
             form == DW_FORM_exprloc || form == DW_FORM_ref_udata)
        *number = read_leb128(info);
    else if (form < G_N_ELEMENTS(sizes) && sizes[form] != 0)
        *number = read_fixed(info, sizes[form]);
    else
        return FALSE;
    return TRUE;
}

static void set_attribute(Reader *reader, DwarfEntry *entry, guint64 attribute, guint64 number)
{
    switch (attribute) {
    case DW_AT_type:
        entry->type = entry_at(reader, reader->unit + number);
        break;
    case DW_AT_abstract_origin:
    case DW_AT_specification:
        entry->origin = entry_at(reader, reader->unit + number);
        break;
    case DW_AT_byte_size:
        entry->byte_size = number;
        break;
    case DW_AT_encoding:
        entry->encoding = number;
        break;
    case DW_AT_count:
    case DW_AT_upper_bound:
        entry->count = number + (attribute == DW_AT_upper_bound);
        break;
    case DW_AT_decl_file:
    case DW_AT_call_file:
        entry->file = number;
        break;
    case DW_AT_decl_line:
    case DW_AT_call_line:
        entry->line = number;
        break;
    case DW_AT_call_column:
        entry->column = number;
        break;
    case DW_AT_data_member_location:
        entry->offset = number;
        break;
    case DW_AT_location:
        entry->locations = read_location_list(reader, number);
        break;
    case DW_AT_bit_size:
        entry->is_bit_field = TRUE;
        break;
    case DW_AT_declaration:
        entry->is_declaration = number != 0;
        break;
    default:
        break;
    }
}

static gboolean read_attribute(Reader *reader, DwarfEntry *entry, guint64 attribute, guint64 form)
{
    Section *info = reader->info;
    if (form == DW_FORM_string) {
        const char *text = read_string(reader);
        if (attribute == DW_AT_name)
            entry->name = text;
        else if (attribute == DW_AT_MIPS_linkage_name || attribute == DW_AT_linkage_name)
            entry->linkage_name = text;
        return TRUE;
    }
    if (attribute == DW_AT_low_pc || attribute == DW_AT_high_pc)
        *(attribute == DW_AT_low_pc ? &entry->first_label : &entry->end_label) =
            g_hash_table_lookup(info->symbols, GSIZE_TO_POINTER(info->at));
    guint64 number;
    if (!read_number(info, form, &number))
        return FALSE;
    if (form != DW_FORM_block1 && form != DW_FORM_block2 && form != DW_FORM_block4 &&
        form != DW_FORM_block && form != DW_FORM_exprloc) {
        set_attribute(reader, entry, attribute, number);
        return TRUE;
    }
    gsize end = info->at + MIN(number, info->bytes->len - info->at);
    if (attribute == DW_AT_location || attribute == DW_AT_data_member_location) {
        DwarfLocation *location = entry->locations = read_location(reader->arena, info, end);
        entry->offset = location->offset;
        if (location->name != NULL && strchr("%$", *location->name) == NULL)
            entry->symbol = location->name;
    }
    info->at = end;
    return TRUE;
}

static gboolean read_unit(Reader *reader, GHashTable *abbreviations, GPtrArray *all)
{
    enum { HEADER_BYTES = 11 };
    Section *info = reader->info, *abbrev = reader->abbrev;
    reader->unit = info->at;
    gsize end = reader->unit + 4 + read_fixed(info, 4);
    info->at = reader->unit + HEADER_BYTES;

    /* For each entry that is open, where its next child is to be linked. */
    g_autoptr(GPtrArray) tails = g_ptr_array_new();
    while (info->at < end && !at_end(info)) {
        DwarfEntry *entry = entry_at(reader, info->at);
        guint64 code = read_leb128(info);
        if (code == 0) {
            g_ptr_array_set_size(tails, MAX((int)tails->len - 1, 0));
            continue;
        }
        abbrev->at = GPOINTER_TO_SIZE(g_hash_table_lookup(abbreviations, GSIZE_TO_POINTER(code)));
        if (abbrev->at == 0)
            return FALSE;
        entry->tag = (guint)read_leb128(abbrev);
        if (tails->len > 0) {
            *(DwarfEntry **)tails->pdata[tails->len - 1] = entry;
            tails->pdata[tails->len - 1] = &entry->next;
        }
        if (read_fixed(abbrev, 1) == DW_CHILDREN_yes)
            g_ptr_array_add(tails, &entry->children);
        for (guint64 attribute; (attribute = read_leb128(abbrev)) != 0;)
            if (!read_attribute(reader, entry, attribute, read_leb128(abbrev)))
                return FALSE;
        g_ptr_array_add(all, entry);
    }
    return TRUE;
}

GPtrArray *dwarf_read(Arena *arena, const char *abbrev_text, const char *info_text,
                      const char *loc_text)
{
    g_auto(Section) abbrev, info, loc;
    section_assemble(&loc, arena, loc_text != NULL ? loc_text : "{}");
    section_assemble(&abbrev, arena, abbrev_text);
    section_assemble(&info, arena, info_text);
    g_autoptr(GHashTable) abbreviations = index_abbreviations(&abbrev);
    g_autoptr(GHashTable) entries = g_hash_table_new(NULL, NULL);
    Reader reader = {arena, &abbrev, &info, &loc, 0, entries};
    GPtrArray *all = g_ptr_array_new();
    while (!at_end(&info) && read_unit(&reader, abbreviations, all)) {
    }
    return all;
}
