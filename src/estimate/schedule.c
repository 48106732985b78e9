/* Turns a stretch of a trace into operations, and finds which of them must keep their order. */
#include "estimate/schedule.h"

/* The stack pointer, and values that live through the stretch without a mention. */
enum { RESERVED_REGISTERS = 6 };

/* An access, or anything else that accesses may not pass. */
typedef struct {
    guint32 operation;
    const Instruction *instruction; /* NULL for a barrier or the like */
    guint32 base, index;            /* slots */
    guint32 address;                /* the slot of their sum, or 0 */
    guint iteration;
} Ordered;

typedef struct {
    const Assembly *assembly;
    Schedule *schedule;
    guint32 n_values;
    GHashTable *slots; /* ValueId -> the slot of its latest result */
    GArray *written;   /* ValueId */
    GArray *ordered;   /* Ordered */
    GPtrArray *after;  /* see schedule_order() */
    GByteArray *words, *is_kept;
    guint iteration;
} Builder;

static guint32 slot_of(const Builder *builder, ValueId id)
{
    guint32 slot = GPOINTER_TO_UINT(g_hash_table_lookup(builder->slots, GUINT_TO_POINTER(id)));
    return slot != 0 ? slot : id;
}

static void set_slot(Builder *builder, ValueId id, guint32 slot)
{
    if (g_hash_table_insert(builder->slots, GUINT_TO_POINTER(id), GUINT_TO_POINTER(slot)))
        g_array_append_val(builder->written, id);
}

static Operation *last_operation(const Builder *builder)
{
    GArray *operations = builder->schedule->operations;
    return &g_array_index(operations, Operation, operations->len - 1);
}

static guint32 add_operation(Builder *builder, Assembled assembled, guint32 instruction,
                             guint words)
{
    Schedule *schedule = builder->schedule;
    Operation operation = {assembled, (float)assembled_slots(&assembled), instruction,
                           .result = builder->n_values + schedule->operations->len,
                           .first_source = schedule->sources->len};
    if (action_has_request(assembled.action))
        operation.request = schedule->n_requests++;
    g_array_append_val(schedule->operations, operation);
    g_ptr_array_add(builder->after, NULL);
    g_byte_array_append(builder->words, &(guint8){(guint8)words}, 1);
    g_byte_array_append(builder->is_kept, &(guint8){FALSE}, 1);
    return operation.result;
}

static guint value_words(const Builder *builder, ValueId id)
{
    Width width = code_value(builder->assembly->code, id)->width;
    const ValueFacts *facts = &builder->assembly->values[id];
    return width == WIDTH_PREDICATE                                      ? 0
           : width == WIDTH_64 && facts->n_narrow_reads < facts->n_reads ? 2
                                                                         : 1;
}

static void add_source(Builder *builder, guint32 slot)
{
    Operation *operation = last_operation(builder);
    GArray *sources = builder->schedule->sources;
    if (slot < builder->n_values) {
        const Value *value = code_value(builder->assembly->code, slot);
        if (slot == NO_VALUE || (value->kind != VALUE_REGISTER && value->kind != VALUE_DERIVED))
            return;
        builder->words->data[slot] = value->is_uniform ? 0 : (guint8)value_words(builder, slot);
        builder->is_kept->data[slot] = TRUE;
    }
    for (guint i = operation->first_source; i < sources->len; i++)
        if (g_array_index(sources, guint32, i) == slot)
            return;
    g_array_append_val(sources, slot);
    operation->n_sources++;
}

static gboolean must_follow(const Ordered *earlier, const Ordered *later)
{
    const Instruction *a = earlier->instruction, *b = later->instruction;
    if (a == NULL || b == NULL)
        return TRUE;
    if (form_has(&a->form, MOD_NC) || form_has(&b->form, MOD_NC))
        return FALSE;
    Modifier a_space = form_pick(&a->form, MOD_GLOBAL, MOD_PARAM),
             b_space = form_pick(&b->form, MOD_GLOBAL, MOD_PARAM);
    if (a_space != b_space && a_space != MOD_NONE && b_space != MOD_NONE)
        return FALSE;
    if (!opcode_writes_memory(a->form.opcode) && !opcode_writes_memory(b->form.opcode))
        return FALSE;
    /* The assembler can tell two places apart only when they are at offsets from one address. */
    return earlier->base != later->base || earlier->index != later->index ||
           (a->offset == b->offset && earlier->iteration == later->iteration);
}

static void keep_order(Builder *builder, Ordered later)
{
    GArray *after = g_array_new(FALSE, FALSE, sizeof(guint32));
    later.operation = builder->schedule->operations->len - 1;
    for (guint i = builder->ordered->len; i-- > 0;) {
        const Ordered *earlier = &g_array_index(builder->ordered, Ordered, i);
        if (must_follow(earlier, &later))
            g_array_append_val(after, earlier->operation);
        if (earlier->instruction == NULL)
            break;
    }
    builder->after->pdata[later.operation] = after;
    g_array_append_val(builder->ordered, later);
}

/* The simulator adds an index to a pointer inside the access. A GPU needs an instruction for it. */
static Ordered find_address(Builder *builder, guint32 index)
{
    const Instruction *access = assembly_source(builder->assembly, index);
    Ordered ordered = {.instruction = access,
                       .base = slot_of(builder, access->sources[SOURCE_BASE]),
                       .iteration = builder->iteration};
    if (!opcode_is_access(access->form.opcode))
        return ordered;
    ordered.index = slot_of(builder, assembly_operand(builder->assembly, access, SOURCE_INDEX));
    if (ordered.index == NO_VALUE || form_has(&access->form, MOD_SHARED))
        return ordered;
    for (guint i = 0; i < builder->ordered->len && ordered.address == 0; i++) {
        const Ordered *earlier = &g_array_index(builder->ordered, Ordered, i);
        if (earlier->base == ordered.base && earlier->index == ordered.index)
            ordered.address = earlier->address;
    }
    if (ordered.address == 0) {
        ordered.address = add_operation(
            builder, (Assembled){ACTION_ARITHMETIC, ARITHMETIC_MULTIPLY, 1}, index, 2);
        add_source(builder, ordered.base);
        add_source(builder, ordered.index);
    }
    return ordered;
}

static guint result_words(const Builder *builder, const Instruction *instruction,
                          const Assembled *assembled)
{
    guint words = 0;
    for (guint k = 0; k < instruction->n_results; k++)
        words += value_words(builder, instruction->results[k]);
    /* In PTX, such a fragment holds each element twice. */
    if ((instruction->form.opcode == OP_WMMA_LOAD_A ||
         instruction->form.opcode == OP_WMMA_LOAD_B) &&
        instruction->form.types[0] == TYPE_F16)
        words /= 2;
    return MAX(words, assembled->merged_bytes / 4U);
}

static void add_instruction(Builder *builder, guint32 index)
{
    const Instruction *instruction = assembly_source(builder->assembly, index);
    const Assembled *assembled = &builder->assembly->instructions[index];
    if (instruction->n_results == 1 &&
        builder->assembly->values[instruction->results[0]].whole != NO_VALUE)
        return;
    if (assembled->merged_into != 0) {
        const Instruction *first = assembly_source(builder->assembly, assembled->merged_into - 1);
        set_slot(builder, instruction->results[0], slot_of(builder, first->results[0]));
        return;
    }
    Ordered ordered =
        assembled->action == ACTION_MEMORY ? find_address(builder, index) : (Ordered){0};
    guint32 result =
        add_operation(builder, *assembled, index, result_words(builder, instruction, assembled));
    add_source(builder, ordered.address);
    for (guint k = ordered.address != 0 ? SOURCE_DATA : 0; k < instruction->n_sources; k++)
        add_source(builder, slot_of(builder, assembly_operand(builder->assembly, instruction, k)));
    for (guint k = 0; k < instruction->n_results; k++)
        set_slot(builder, instruction->results[k], result);
    if (assembled->action >= ACTION_MEMORY)
        keep_order(builder, ordered);
}

/* The spills that the machine code has inside loops are spread evenly over the PTX's loops, and
 * the others over the rest. */
static void add_spills(Builder *builder, const RegisterUse *use, guint32 index)
{
    const Assembled *assembled = &builder->assembly->instructions[index];
    gboolean in_loop = assembled->is_in_loop;
    guint64 length = builder->assembly->lengths[in_loop], position = assembled->position;
    const guint32 counts[] = {use->spills.loads[in_loop], use->spills.stores[in_loop]};
    for (guint kind = 0; kind < 2 && index < builder->assembly->code->instructions->len; kind++)
        for (guint64 n = position * counts[kind] / length;
             n < (position + 1) * counts[kind] / length; n++)
            add_operation(builder, (Assembled){kind == 0 ? ACTION_SPILL_LOAD : ACTION_SPILL_STORE},
                          index, 0);
}

/* Predicated instructions take their issue slots even when no lane runs them. */
static void add_skipped(Builder *builder, guint32 branch, guint32 next)
{
    double slots = 0;
    for (guint32 i = branch + 1; i < next; i++)
        if (builder->assembly->instructions[i].action != ACTION_BRANCH)
            slots += assembled_slots(&builder->assembly->instructions[i]);
    if (slots > 0)
        add_operation(builder, (Assembled){ACTION_NOTHING, .extra = (guint16)slots}, branch, 0);
}

static void add_runs(Builder *builder, const RegisterUse *use, const InstructionRun *runs,
                     guint n_runs, gboolean is_unrolled)
{
    for (guint r = 0; r < n_runs; r++) {
        for (guint32 i = runs[r].first; i < runs[r].first + runs[r].count; i++) {
            const Assembled *assembled = &builder->assembly->instructions[i];
            add_spills(builder, use, i);
            if (assembled->is_predicated)
                add_skipped(builder, i, r + 1 < n_runs ? runs[r + 1].first : i);
            else if (assembled->action == ACTION_BRANCH && r + 1 < n_runs)
                builder->iteration++;
            else if (!is_unrolled || !assembled->is_loop_step ||
                     builder->iteration == UNROLL_FACTOR - 1)
                add_instruction(builder, i);
        }
    }
}

static void find_outputs(Builder *builder)
{
    Schedule *schedule = builder->schedule;
    for (guint i = 0; i < builder->written->len; i++) {
        LiveOut output = {g_array_index(builder->written, ValueId, i)};
        const ValueFacts *facts = &builder->assembly->values[output.value];
        output.result = slot_of(builder, output.value);
        if (!builder->is_kept->data[output.value] && facts->first >= schedule->first &&
            facts->last < schedule->end)
            continue;
        builder->is_kept->data[output.value] = FALSE;
        builder->is_kept->data[output.result] = TRUE;
        g_array_append_val(schedule->outputs, output);
    }
}

static void free_list(gpointer list)
{
    if (list != NULL)
        g_array_unref(list);
}

Schedule *schedule_new(const Assembly *assembly, const GpuModel *model, const RegisterUse *use,
                       const InstructionRun *runs, guint n_runs, gboolean is_unrolled)
{
    Schedule *schedule = g_new(Schedule, 1);
    *schedule = (Schedule){g_array_new(FALSE, FALSE, sizeof(Operation)),
                           g_array_new(FALSE, FALSE, sizeof(guint32)),
                           g_array_new(FALSE, FALSE, sizeof(LiveOut)), .first = runs->first,
                           .end = runs[n_runs - 1].first + runs[n_runs - 1].count};
    guint32 n_values = assembly->code->values->len;
    g_autoptr(GHashTable) slots = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) written = g_array_new(FALSE, FALSE, sizeof(ValueId));
    g_autoptr(GArray) ordered = g_array_new(FALSE, FALSE, sizeof(Ordered));
    g_autoptr(GPtrArray) after = g_ptr_array_new_with_free_func(free_list);
    g_autoptr(GByteArray) words = g_byte_array_new_take(g_malloc0(n_values), n_values);
    g_autoptr(GByteArray) is_kept = g_byte_array_new_take(g_malloc0(n_values), n_values);
    Builder builder = {assembly, schedule, n_values, slots,  written,
                       ordered,  after,    words,    is_kept};

    if (runs->first == assembly->code->instructions->len)
        add_operation(&builder, (Assembled){ACTION_NOTHING, .extra = (guint16)assembly->n_inputs},
                      0, 0);
    add_runs(&builder, use, runs, n_runs, is_unrolled);
    find_outputs(&builder);
    schedule_order(schedule, model, n_values, (GArray *const *)after->pdata, words->data,
                   is_kept->data, use->registers - MIN(use->registers, RESERVED_REGISTERS));
    return schedule;
}

void schedule_free(Schedule *schedule)
{
    g_array_unref(schedule->operations);
    g_array_unref(schedule->sources);
    g_array_unref(schedule->outputs);
    g_free(schedule);
}
