#include "probe/non-finite.h"

#include <math.h>
#include <string.h>

/* Tags count from 1. One replay keeps the details of only so many, and a later tag needs another.
 */
enum { KEPT_ORIGINS = 2048 };

enum { PAGE_BYTES = 1024, GRANULE_BYTES = 2 };

typedef guint32 Tag;

typedef enum { FINITE, INFINITE, NOT_A_NUMBER } Class;

typedef struct {
    guint32 tagged; /* the lanes whose tag counts */
    Tag tags[WARP_SIZE];
} RegisterTags;

typedef struct {
    Probe probe;
    Anchor element;
    ThreadId who;
    gboolean is_alone;
    Arena *arena;
    Tag first_kept, n_tags, found;
    Origin *kept;
    GHashTable *pages; /* see tag_at() */
} TagProbe;

/* The op that a warp is running. Its results can be read only after it has run. */
typedef struct {
    const Instruction *instruction;
    Warp *warp;
    guint32 lanes;
    guint64 sources[MOST_OPERANDS][WARP_SIZE];
} RunningOp;

typedef struct {
    Observer observer;
    TagProbe *search;
    GHashTable *registers;    /* Warp -> RegisterTags for each value */
    GHashTable *steps;        /* Block -> the number of ops that it has run */
    GHashTable *region_infos; /* Region -> RegionInfo */
    const Warp *warp;         /* the last that ran, with its two entries in those tables */
    RegisterTags *tags;
    guint64 *step;
    RunningOp running;
    Tag copied[WARP_SIZE][ACCESS_MAX_SIZE / GRANULE_BYTES]; /* what an asynchronous copy has read */
} Tagger;

static Class classify(Scalar value)
{
    double real = element_is_floating(value.type) ? scalar_to_double(value) : 0;
    return isnan(real) ? NOT_A_NUMBER : isinf(real) ? INFINITE : FINITE;
}

/* The number in a register. Of a pair, it is the one that is further from finite. */
static Scalar number_in(PtxType type, guint64 bits)
{
    ElementType element = type == TYPE_F64                           ? ELEMENT_DOUBLE
                          : type == TYPE_F32 || type == TYPE_TF32    ? ELEMENT_FLOAT
                          : type == TYPE_F16 || type == TYPE_F16X2   ? ELEMENT_HALF
                          : type == TYPE_BF16 || type == TYPE_BF16X2 ? ELEMENT_BF16
                          : type == TYPE_E4M3X2                      ? ELEMENT_E4M3
                          : type == TYPE_E5M2X2                      ? ELEMENT_E5M2
                          : type_bits(type) == 64                    ? ELEMENT_LLONG
                                                                     : ELEMENT_INT;
    Scalar low = scalar_from(element, &bits);
    if (!type_is_float(type) || type_bits(type) == 8 * element_size(element))
        return low;
    bits >>= type_bits(type) / 2;
    Scalar high = scalar_from(element, &bits);
    return classify(high) > classify(low) ? high : low;
}

static Class classify_bits(PtxType type, guint64 bits)
{
    enum { FLOAT_EXPONENT = 0x7f800000 };
    if (type == TYPE_F32 && (bits & FLOAT_EXPONENT) != FLOAT_EXPONENT)
        return FINITE;
    return classify(number_in(type, bits));
}

static void switch_to(Tagger *self, const Warp *warp)
{
    if (self->warp == warp)
        return;
    self->warp = warp;
    self->step = g_hash_table_lookup(self->steps, warp->block);
    self->tags = g_hash_table_lookup(self->registers, warp);
    if (self->tags == NULL)
        g_hash_table_insert(self->registers, (gpointer)warp,
                            self->tags = g_new0(RegisterTags, warp->run->code->values->len));
}

static Tag tag_of(const Tagger *self, ValueId id, guint lane)
{
    return self->tags[id].tagged >> lane & 1 ? self->tags[id].tags[lane] : 0;
}

static void set_tag(Tagger *self, ValueId id, guint lane, Tag tag)
{
    RegisterTags *own = &self->tags[id];
    own->tagged = (own->tagged & ~(1u << lane)) | (guint32)(tag != 0 && id != NO_VALUE) << lane;
    own->tags[lane] = tag;
}

/* An array's pages have its own addresses, which stay the same from launch to launch. */
static guint64 address_of(const Region *region, const guint8 *start, guint32 offset)
{
    return (region->array != NULL ? region->array->address | (guint64)1 << 63 : (guintptr)start) +
           offset;
}

/* NULL, unless `adds`, for memory that has never had a tag. */
static Tag *tag_at(TagProbe *search, guint64 address, gboolean adds)
{
    gpointer key = GSIZE_TO_POINTER(address / PAGE_BYTES);
    Tag *page = g_hash_table_lookup(search->pages, key);
    if (page == NULL && adds)
        g_hash_table_insert(search->pages, key, page = g_new0(Tag, PAGE_BYTES / GRANULE_BYTES));
    return page != NULL ? &page[address % PAGE_BYTES / GRANULE_BYTES] : NULL;
}

static guint64 lane_address(const Access *access, guint lane)
{
    return address_of(access->region, access->data + (gsize)lane * access->stride,
                      access->offsets[lane]);
}

static void store_tag(Tagger *self, const Access *access, guint lane, guint32 skip, guint32 size,
                      Tag tag)
{
    for (guint32 at = skip; at < skip + size; at += GRANULE_BYTES) {
        Tag *stored = tag_at(self->search, lane_address(access, lane) + at, tag != 0);
        if (stored != NULL)
            *stored = tag;
    }
}

static Tag add_origin(Tagger *self, const Instruction *instruction, guint lane, Origin origin)
{
    TagProbe *search = self->search;
    Tag tag = ++search->n_tags;
    if (tag - search->first_kept >= KEPT_ORIGINS)
        return tag;
    origin.who =
        (ThreadId){search->probe.member, self->warp->block->index, warp_thread(self->warp, lane)};
    origin.step = *self->step;
    origin.place = instruction->place;
    origin.form = instruction->form;
    origin.is_learners = instruction->is_learners;
    search->kept[tag - search->first_kept] = origin;
    return tag;
}

/* For a value that is not finite, and that no instruction or load has tagged. */
static Tag add_given(Tagger *self, const Instruction *instruction, ValueId id, guint lane,
                     Scalar value)
{
    ValueKind kind = code_value(self->warp->run->code, id)->kind;
    return add_origin(self, instruction, lane,
                      (Origin){kind == VALUE_PARAMETER ? ORIGIN_ARGUMENT : ORIGIN_CONSTANT, value});
}

static const RegionInfo *region_info_of(Tagger *self, const Region *region)
{
    const RegionInfo *known = g_hash_table_lookup(self->region_infos, region);
    if (known == NULL) {
        known = region_info_new(self->search->arena, self->warp->run, region, 1);
        g_hash_table_insert(self->region_infos, (gpointer)region, (gpointer)known);
    }
    return known;
}

/* Looks at each number in those bytes, and tags one that was there before the launch. */
static Tag load_tag(Tagger *self, const Access *access, guint lane, guint32 skip, guint32 size)
{
    const Array *array = access->region->array;
    const Instruction *instruction = access->op->instruction;
    gboolean is_argument = array == self->warp->run->launch->parameters;
    ElementType type = array != NULL && element_is_floating(array->type) ? array->type
                       : instruction->form.types[0] == TYPE_F32          ? ELEMENT_FLOAT
                       : instruction->form.types[0] == TYPE_F64          ? ELEMENT_DOUBLE
                                                                         : ELEMENT_SHORT;
    guint32 each = (guint32)element_size(type);
    for (guint32 at = skip; at + each <= skip + size; at += each) {
        Scalar value = scalar_from(type, access_bytes(access, lane) + at);
        if (element_is_floating(type) && classify(value) == FINITE)
            continue;
        const Tag *stored = tag_at(self->search, lane_address(access, lane) + at, FALSE);
        if (stored != NULL && *stored != 0)
            return *stored;
        if (!element_is_floating(type) || access->region->space == SPACE_LOCAL)
            continue;
        guint32 offset = access->offsets[lane] + at;
        gboolean is_unset =
            array == NULL || array_still_unset(array, offset / element_size(array->type));
        return add_origin(self, instruction, lane,
                          (Origin){is_argument ? ORIGIN_ARGUMENT
                                   : is_unset  ? ORIGIN_UNSET
                                               : ORIGIN_INPUT,
                                   value, .region_info = region_info_of(self, access->region),
                                   .offset = offset});
    }
    return 0;
}

static Tag any_source_tag(const Tagger *self, const Instruction *instruction, guint32 lanes)
{
    for (guint k = 0; k < instruction->n_sources; k++) {
        guint32 tagged = self->tags[instruction->sources[k]].tagged & lanes;
        if (tagged != 0)
            return tag_of(self, instruction->sources[k], first_lane(tagged));
    }
    return 0;
}

/* A result takes the tag of an operand of its own class. Otherwise this operation made it. */
static Tag tag_result(Tagger *self, const RunningOp *running, guint lane, Scalar result)
{
    const Instruction *instruction = running->instruction;
    const Form *form = &instruction->form;
    PtxType type = form->opcode == OP_CVT ? form->types[1] : form->types[0];
    Origin origin = {ORIGIN_OPERATION, result};
    guint first = 0, end = MIN(instruction->n_sources, MOST_OPERANDS);
    if (form->opcode == OP_SELP) {
        first = running->sources[2][lane] != 0 ? 0 : 1;
        end = first + 1;
    }
    for (guint k = first; k < end; k++) {
        Scalar operand = number_in(type, running->sources[k][lane]);
        Tag tag = tag_of(self, instruction->sources[k], lane);
        if (classify(operand) == classify(result))
            return tag != 0 ? tag
                            : add_given(self, instruction, instruction->sources[k], lane, operand);
        if (classify(operand) == INFINITE && origin.infinity == 0)
            origin.infinity = tag;
        origin.operands[origin.n_operands++] = operand;
    }
    return add_origin(self, instruction, lane, origin);
}

/* Any element of a matrix may come from any lane's part of the operands. */
static void finish_matrix(Tagger *self, const RunningOp *running, PtxType type)
{
    const Instruction *instruction = running->instruction;
    Tag tag = any_source_tag(self, instruction, ALL_LANES);
    for (guint k = 0; k < instruction->n_results; k++) {
        FOR_LANES_IN (lane, running->lanes) {
            Scalar result = number_in(type, lane_get(running->warp, instruction->results[k], lane));
            if (tag == 0 && classify(result) != FINITE)
                tag = add_origin(self, instruction, lane, (Origin){ORIGIN_OPERATION, result});
            set_tag(self, instruction->results[k], lane, classify(result) != FINITE ? tag : 0);
        }
    }
}

static void finish_op(Tagger *self)
{
    const RunningOp *running = &self->running;
    const Instruction *instruction = running->instruction;
    if (instruction == NULL)
        return;
    PtxType type = instruction->form.types[0];
    ValueId result = instruction->results[0];
    if (opcode_class(instruction->form.opcode) == CLASS_MATRIX) {
        finish_matrix(self, running, type == TYPE_F16 ? TYPE_F16X2 : type);
    } else {
        guint32 finite = 0;
        FOR_LANES_IN (lane, running->lanes) {
            guint64 bits = lane_get(running->warp, result, lane);
            if (classify_bits(type, bits) == FINITE)
                finite |= 1u << lane;
            else
                set_tag(self, result, lane, tag_result(self, running, lane, number_in(type, bits)));
        }
        self->tags[result].tagged &= ~finite;
    }
    self->running.instruction = NULL;
}

/* An instruction on integers or bits only moves a floating-point number. */
static void pass_tags_on(Tagger *self, const Warp *warp, const Instruction *instruction)
{
    guint32 tagged = 0;
    gboolean moves = opcode_only_computes(instruction->form.opcode);
    for (guint k = 0; moves && k < instruction->n_sources; k++)
        tagged |= self->tags[instruction->sources[k]].tagged & warp->mask;
    FOR_LANES_IN (lane, tagged) {
        Tag tag =
            instruction->form.opcode == OP_SELP
                ? tag_of(self, instruction->sources[!lane_get(warp, instruction->sources[2], lane)],
                         lane)
                : any_source_tag(self, instruction, 1u << lane);
        for (guint k = 0; k < instruction->n_results; k++)
            set_tag(self, instruction->results[k], lane, tag);
    }
    for (guint k = 0; k < instruction->n_results; k++)
        self->tags[instruction->results[k]].tagged &= ~warp->mask | tagged;
}

static gboolean computes_floats(const Instruction *instruction)
{
    Opcode opcode = instruction->form.opcode;
    return instruction->n_results > 0 && type_is_float(instruction->form.types[0]) &&
           (opcode == OP_MMA || opcode == OP_WMMA ||
            (opcode_only_computes(opcode) && opcode != OP_SETP && opcode != OP_TESTP));
}

static void on_step(Observer *observer, Warp *warp, const Op *op)
{
    Tagger *self = (Tagger *)observer;
    const Instruction *instruction = op->instruction;
    finish_op(self);
    switch_to(self, warp);
    ++*self->step;
    if (instruction->form.opcode == OP_SHFL)
        return;
    if (!computes_floats(instruction)) {
        pass_tags_on(self, warp, instruction);
        return;
    }
    RunningOp *running = &self->running;
    running->instruction = instruction;
    running->warp = warp;
    running->lanes = warp->mask;
    for (guint k = 0; k < MIN(instruction->n_sources, MOST_OPERANDS); k++)
        FOR_LANES_IN (lane, warp->mask)
            running->sources[k][lane] = source_get(warp, op, k, lane);
}

static void tag_load(Tagger *self, const Access *access, guint lane)
{
    const Instruction *instruction = access->op->instruction;
    guint32 part = access->size / MAX(instruction->n_results, 1);
    for (guint k = 0; k < instruction->n_results; k++)
        set_tag(self, instruction->results[k], lane, load_tag(self, access, lane, k * part, part));
}

static void tag_store(Tagger *self, const Access *access, guint lane)
{
    const Instruction *instruction = access->op->instruction;
    guint count = form_vector_length(&instruction->form);
    guint32 part = access->size / count;
    const Array *array = access->region->array;
    PtxType type = instruction->form.types[0];
    for (guint k = 0; k < count; k++) {
        ValueId id = instruction->sources[SOURCE_DATA + k];
        Tag tag = tag_of(self, id, lane);
        guint64 bits = lane_get(self->warp, id, lane);
        Scalar value = array != NULL && element_size(array->type) == part
                           ? scalar_from(array->type, &bits)
                           : number_in(type, bits);
        if (tag == 0 && classify(value) != FINITE)
            tag = add_given(self, instruction, id, lane, value);
        store_tag(self, access, lane, k * part, part, tag);
    }
}

/* Only an addition can make such a value. Lanes that share an element run one after another. */
static void tag_atomic(Tagger *self, const Access *access, guint lane)
{
    const Instruction *instruction = access->op->instruction;
    gboolean swaps = form_has(&instruction->form, MOD_CAS);
    ValueId id = instruction->sources[SOURCE_DATA + (guint)swaps];
    PtxType type = instruction->form.types[0];
    guint64 bits = 0;
    memcpy(&bits, access_bytes(access, lane), MIN(access->size, sizeof bits));
    const Tag *stored = tag_at(self->search, lane_address(access, lane), FALSE);
    Tag old =
        stored != NULL && *stored != 0 ? *stored : load_tag(self, access, lane, 0, access->size);
    Tag given = tag_of(self, id, lane), tag = given;
    if (instruction->n_results > 0)
        set_tag(self, instruction->results[0], lane, old);
    if (!swaps && !form_has(&instruction->form, MOD_EXCH)) {
        Scalar held = number_in(type, bits),
               added = number_in(type, lane_get(self->warp, id, lane));
        double sum = scalar_to_double(held) + scalar_to_double(added);
        Scalar result = scalar_convert(scalar_from(ELEMENT_DOUBLE, &sum), held.type);
        if (classify(result) > MAX(classify(held), classify(added)))
            tag = add_origin(self, instruction, lane,
                             (Origin){ORIGIN_OPERATION, result, .operands = {held, added},
                                      .n_operands = 2, .infinity = given});
        else if (old != 0 && (given == 0 || classify(added) <= classify(held)))
            tag = old;
    }
    store_tag(self, access, lane, 0, access->size, tag);
}

static void tag_copy(Tagger *self, const Access *access, guint lane)
{
    for (guint32 at = 0; at < MIN(access->size, ACCESS_MAX_SIZE); at += sizeof(guint32)) {
        Tag *copied = &self->copied[lane][at / GRANULE_BYTES];
        if (access->kind == ACCESS_READ)
            *copied = load_tag(self, access, lane, at, sizeof(guint32));
        else
            store_tag(self, access, lane, at, sizeof(guint32), *copied);
    }
}

static void tag_matrix(Tagger *self, const Access *access, guint lane)
{
    const Instruction *instruction = access->op->instruction;
    if (access->kind != ACCESS_READ) {
        store_tag(self, access, lane, 0, access->size,
                  any_source_tag(self, instruction, ALL_LANES));
        return;
    }
    Tag tag = load_tag(self, access, lane, 0, access->size);
    for (guint k = 0; tag != 0 && k < instruction->n_results; k++)
        set_tag(self, instruction->results[k], lane, tag);
}

static void on_access(Observer *observer, Warp *warp, const Access *access)
{
    Tagger *self = (Tagger *)observer;
    Opcode opcode = access->op->instruction->form.opcode;
    finish_op(self);
    switch_to(self, warp);
    void (*tag_lane)(Tagger *, const Access *, guint) =
        opcode == OP_LD                         ? tag_load
        : opcode == OP_ST                       ? tag_store
        : opcode == OP_ATOM || opcode == OP_RED ? tag_atomic
        : opcode_class(opcode) == CLASS_MATRIX  ? tag_matrix
                                                : tag_copy;
    FOR_LANES_IN (lane, access->lanes)
        tag_lane(self, access, lane);
}

static void on_collective(Observer *observer, Warp *warp, const Collective *collective)
{
    Tagger *self = (Tagger *)observer;
    if (collective->opcode != OP_SHFL)
        return;
    finish_op(self);
    switch_to(self, warp);
    Tag given[WARP_SIZE] = {0};
    FOR_LANES_IN (lane, collective->lanes)
        given[lane] = tag_of(self, collective->ops[lane]->instruction->sources[0], lane);
    FOR_LANES_IN (lane, collective->lanes)
        set_tag(self, collective->ops[lane]->instruction->results[0], lane,
                given[collective->from[lane]]);
}

static void on_block_started(Observer *observer, Block *block)
{
    Tagger *self = (Tagger *)observer;
    finish_op(self);
    self->warp = NULL;
    g_hash_table_insert(self->steps, block, g_new0(guint64, 1));
    block->is_stepped = TRUE;
}

static void read_answer(TagProbe *search, const Run *run, const Block *block)
{
    for (guint i = 0; i < run->regions->len; i++) {
        const Region *region = run->regions->pdata[i];
        if (!anchor_is_in(&search->element, region))
            continue;
        const Tag *tag =
            tag_at(search,
                   address_of(region, block->shared + (region->array == NULL ? region->offset : 0),
                              search->element.offset),
                   FALSE);
        search->found = tag != NULL ? *tag : 0;
    }
}

static void on_block_finished(Observer *observer, Block *block)
{
    TagProbe *search = ((Tagger *)observer)->search;
    Run *run = block->worker->run;
    finish_op((Tagger *)observer);
    if (search->probe.member == search->who.member && block->index == search->who.block) {
        read_answer(search, run, block);
        run_stop(run, RUN_SEEN_ENOUGH);
    }
}

static void tagger_free(Observer *observer)
{
    Tagger *self = (Tagger *)observer;
    g_hash_table_unref(self->registers);
    g_hash_table_unref(self->steps);
    g_hash_table_unref(self->region_infos);
    g_free(self);
}

static void begin(Probe *probe, Run *run)
{
    TagProbe *search = (TagProbe *)probe;
    Tagger *self = g_new0(Tagger, 1);
    self->observer = (Observer){.block_started = on_block_started,
                                .block_finished = on_block_finished,
                                .step = on_step,
                                .access = on_access,
                                .collective = on_collective,
                                .free = tagger_free};
    self->search = search;
    self->registers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    self->steps = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    self->region_infos = g_hash_table_new(NULL, NULL);
    g_ptr_array_add(run->observers[0], self);
    if (search->is_alone)
        run->next_block = search->who.block;
}

static gboolean replay_keeping(const InspectedLaunch *inspected, TagProbe *search, Tag last,
                               GError **error)
{
    g_autoptr(GHashTable) pages = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    search->pages = pages;
    search->first_kept = MAX(last, KEPT_ORIGINS) - KEPT_ORIGINS + 1;
    search->n_tags = 0;
    return inspected->replay(inspected, &search->probe, error);
}

gboolean find_origins(const InspectedLaunch *inspected, Anchor element, ThreadId who,
                      gboolean is_alone, Origin origins[MOST_ORIGINS], guint *n_origins,
                      Arena *arena, GError **error)
{
    g_autofree Origin *kept = g_new0(Origin, KEPT_ORIGINS);
    TagProbe search = {{.named = TRUE, .one_thread = TRUE, .begin = begin},
                       element,
                       who,
                       is_alone,
                       arena,
                       .kept = kept};
    *n_origins = 0;
    if (!replay_keeping(inspected, &search, 0, error))
        return FALSE;
    for (Tag tag = search.found; tag != 0 && *n_origins < MOST_ORIGINS;
         tag = origins[(*n_origins)++].infinity) {
        if (tag - search.first_kept >= KEPT_ORIGINS &&
            !replay_keeping(inspected, &search, tag, error))
            return FALSE;
        origins[*n_origins] = kept[tag - search.first_kept];
    }
    return TRUE;
}
