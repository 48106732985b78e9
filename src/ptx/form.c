#include "ptx/form.h"

#include <stdio.h>
#include <string.h>

G_STATIC_ASSERT(MODIFIER_COUNT <= 128 && MOD_SUBNORMAL < 64 && MOD_RELAXED >= 64);

#define T(id) TYPE_SET(id)
#define BYTES (T(U8) | T(S8))
#define BITS (T(B16) | T(B32) | T(B64))
#define NARROW_INTEGERS (T(U16) | T(U32) | T(S16) | T(S32))
#define INTEGERS (NARROW_INTEGERS | T(U64) | T(S64))
#define PAIRS (T(U16X2) | T(S16X2))
#define FLOATS (T(F16) | T(F16X2) | T(BF16) | T(BF16X2) | T(F32) | T(F64))
#define FLOAT8_PAIRS (T(E4M3X2) | T(E5M2X2))
#define STORED (T(B8) | BYTES | BITS | INTEGERS | FLOATS)
#define WORDS (T(U32) | T(S32))
#define NIBBLES (T(U4) | T(S4))
#define FLOAT8 (T(E4M3) | T(E5M2))
#define ELEMENTS \
    (T(B1) | NIBBLES | BYTES | T(S32) | FLOAT8 | T(F16) | T(BF16) | T(TF32) | T(F32) | T(F64))

static const struct {
    const char *mnemonic, *operands, *modifiers;
    TypeSet types;
} rows[OPCODE_COUNT] = {
    {"", "", "", 0},
#define LANE_OP(id, mnemonic, operands, types, modifiers, ...) \
    {mnemonic, operands, modifiers, types},
#define WARP_OP LANE_OP
#include "ptx/opcodes.def"
};

typedef struct {
    const char *spelling;
    guint meaning;
} Alias;

static const Alias opcode_aliases[] = {
    {"ldu", OP_LD},
    {"membar", OP_FENCE},
    {"tex.base", OP_TEX},
    {"prefetchu", OP_PREFETCH},
    {"discard", OP_PREFETCH},
    {"applypriority", OP_PREFETCH},
    {"brkpt", OP_TRAP},
    {"griddepcontrol.launch_dependents", OP_GRID_DEPENDENCY},
    {"__cuda_syscall_aligned_malloc()", OP_MALLOC_ALIGNED},
    {"barrier.sync", OP_BAR_SYNC},
    {"barrier.cta.sync", OP_BAR_SYNC},
    {"bar.cta.sync", OP_BAR_SYNC},
    {"barrier.arrive", OP_BAR_ARRIVE},
    {"barrier.cta.arrive", OP_BAR_ARRIVE},
    {"bar.cta.arrive", OP_BAR_ARRIVE},
    {"barrier.red", OP_BAR_RED},
    {"barrier.cta.red", OP_BAR_RED},
    {"bar.cta.red", OP_BAR_RED},
    {"mbarrier.try_wait", OP_MBARRIER_TEST},
    {"cp.reduce.async.bulk", OP_CP_BULK},
    {"cp.reduce.async.bulk.tensor", OP_CP_TENSOR},
    {"cp.async.bulk.prefetch", OP_PREFETCH},
    {"cp.async.bulk.prefetch.tensor", OP_PREFETCH},
    {"red.async", OP_ST_ASYNC},
};

static const Alias modifier_aliases[] = {
    {"shared::cta", MOD_SHARED},
    {"param::entry", MOD_PARAM},
    {"param::func", MOD_PARAM},
    {"gl", MOD_GPU},
    {"sys", MOD_GPU},
    {"mbarrier::complete_tx::bytes", MOD_COMPLETE_TX},
};

static const char hints[] =
    "weak mmio ca cg cs lu cv wb wt noftz sync aligned noComplete proxy alias tile tensormap "
    "tensormap::generic "
    "fractional mbarrier_init L1 L2 L1::evict_normal L1::evict_unchanged L1::evict_first "
    "L1::evict_last "
    "L1::no_allocate L2::evict_normal L2::evict_unchanged L2::evict_first L2::evict_last "
    "L2::cache_hint L2::64B "
    "L2::128B L2::256B";

static struct {
    GHashTable *opcodes, *modifiers, *types;
    Form accepted[OPCODE_COUNT];
} index_of;

static void enter(GHashTable *table, const char *name, guint number)
{
    g_hash_table_insert(table, g_strdup(name), GUINT_TO_POINTER(number));
}

static guint look_up(GHashTable *table, const char *name)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(table, name));
}

static void index_words(void)
{
#define X(id, name, bits) enter(index_of.types, #name, TYPE_##id);
    PTX_TYPES(X)
#undef X
#define X(id, name) enter(index_of.modifiers, #name, MOD_##id);
    PTX_MODIFIERS(X)
#undef X
    for (gsize i = 0; i < G_N_ELEMENTS(modifier_aliases); i++)
        enter(index_of.modifiers, modifier_aliases[i].spelling, modifier_aliases[i].meaning);
    g_auto(GStrv) words = g_strsplit(hints, " ", -1);
    for (char **word = words; *word != NULL; word++)
        enter(index_of.modifiers, *word, MOD_HINT);
}

static void index_opcodes(void)
{
    for (gsize i = 0; i < G_N_ELEMENTS(opcode_aliases); i++)
        enter(index_of.opcodes, opcode_aliases[i].spelling, opcode_aliases[i].meaning);
    for (Opcode opcode = OP_UNKNOWN + 1; opcode < OPCODE_COUNT; opcode++) {
        enter(index_of.opcodes, rows[opcode].mnemonic, opcode);
        g_auto(GStrv) words = g_strsplit(rows[opcode].modifiers, " ", -1);
        for (char **word = words; *word != NULL; word++)
            if (**word != '\0')
                form_add(&index_of.accepted[opcode], look_up(index_of.modifiers, *word));
        if (form_has(&index_of.accepted[opcode], MOD_SHARED))
            form_add(&index_of.accepted[opcode], MOD_ANY_BLOCK);
    }
}

static gpointer build_index(gpointer unused)
{
    index_of.opcodes = g_hash_table_new(g_str_hash, g_str_equal);
    index_of.modifiers = g_hash_table_new(g_str_hash, g_str_equal);
    index_of.types = g_hash_table_new(g_str_hash, g_str_equal);
    index_words();
    index_opcodes();
    return unused;
}

static void ensure_index(void)
{
    static GOnce once = G_ONCE_INIT;
    g_once(&once, build_index, NULL);
}

PtxType type_named(const char *name)
{
    ensure_index();
    return look_up(index_of.types, name);
}

/* m16n8k16, or m8n8 */
static gboolean decode_shape(const char *word, Form *form)
{
    guint16 *sides[] = {&form->m, &form->n, &form->k};
    int n_sides = 0;
    while (n_sides < 3 && *word == "mnk"[n_sides] && g_ascii_isdigit(word[1])) {
        guint64 side = g_ascii_strtoull(word + 1, (char **)&word, 10);
        *sides[n_sides++] = (guint16)MIN(side, 1024);
    }
    return n_sides >= 2 && *word == '\0';
}

/* 2d or cube, with an `a` in front for layers */
static gboolean decode_dimensions(const char *word, Form *form)
{
    const char *rest = word + (word[0] == 'a');
    gboolean is_cube = strcmp(rest, "cube") == 0;
    if (!is_cube && !(g_ascii_isdigit(rest[0]) && strcmp(rest + 1, "d") == 0))
        return FALSE;
    form->n = is_cube ? 3 : (guint16)(rest[0] - '0');
    if (is_cube)
        form_add(form, MOD_CUBE);
    if (rest != word)
        form_add(form, MOD_LAYERED);
    return TRUE;
}

static gboolean decode_suffixes(char *suffixes, Form *form)
{
    guint n_types = 0, n_layouts = 0;
    for (char *word; (word = strsep(&suffixes, ".")) != NULL;) {
        PtxType type = look_up(index_of.types, word);
        if (type != TYPE_NONE) {
            if (n_types == FORM_MAX_TYPES || !(rows[form->opcode].types >> type & 1))
                return FALSE;
            form->types[n_types++] = type;
            continue;
        }
        Modifier modifier = look_up(index_of.modifiers, word);
        if (modifier == MOD_NONE && decode_shape(word, form))
            modifier = MOD_SHAPE;
        if ((modifier == MOD_NONE || modifier == MOD_CUBE) && decode_dimensions(word, form))
            modifier = MOD_DIMENSIONS;
        if (modifier == MOD_NONE || !form_has(&index_of.accepted[form->opcode], modifier))
            return FALSE;
        if ((modifier == MOD_ROW || modifier == MOD_COL) && n_layouts < 2)
            form->column_major |= (modifier == MOD_COL) << n_layouts++;
        form_add(form, modifier);
        if (modifier == MOD_ANY_BLOCK)
            form_add(form, MOD_SHARED);
    }
    guint needed =
        strchr(rows[form->opcode].operands, 'b') != NULL ? 2 : form->opcode != OP_CP_BULK;
    return rows[form->opcode].types == 0 || n_types >= needed;
}

static gboolean decode_as_written(const char *mnemonic, Form *form)
{
    char words[200];
    *form = (Form){0};
    if (g_strlcpy(words, mnemonic, sizeof words) >= sizeof words)
        return FALSE;

    /* The longest run of words that names a row is the opcode. */
    char *end = words + strlen(words);
    char *suffixes = NULL;
    while ((form->opcode = look_up(index_of.opcodes, words)) == OP_UNKNOWN) {
        char *dot = strrchr(words, '.');
        if (dot == NULL)
            return FALSE;
        if (suffixes != NULL)
            *end = '.';
        *dot = '\0';
        end = dot;
        suffixes = dot + 1;
    }
    if (decode_suffixes(suffixes, form))
        return TRUE;
    form->opcode = OP_UNKNOWN;
    return FALSE;
}

gboolean form_decode(const char *mnemonic, Form *form)
{
    ensure_index();
    if (decode_as_written(mnemonic, form))
        return TRUE;
    /* The assembler takes .sync in any place, and CUB writes vote.ballot.sync. */
    const char *first = strchr(mnemonic, '.'), *sync = strstr(mnemonic, ".sync.");
    if (sync == NULL)
        return FALSE;
    g_autofree char *usual = g_strdup_printf("%.*s.sync%.*s%s", (int)(first - mnemonic), mnemonic,
                                             (int)(sync - first), first, sync + strlen(".sync"));
    return decode_as_written(usual, form);
}

const char *opcode_operands(Opcode opcode)
{
    return rows[opcode].operands;
}

Effect opcode_effect(Opcode opcode)
{
    static const Effect effects[] = {
#define X(id, effect) EFFECT_##effect,
        OPCODE_CLASSES(X)
#undef X
    };
    return effects[opcode_class(opcode)];
}
