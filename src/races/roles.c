#include "races/roles.h"

gboolean is_local_access(const RoleFinder *finder, const Instruction *access)
{
    return opcode_is_access(access->form.opcode) &&
           address_tag(dependence_variable(finder->dependence, access)) == ADDRESS_LOCAL;
}

gboolean has_visible_effect(const RoleFinder *finder, const Instruction *instruction)
{
    Opcode opcode = instruction->form.opcode;
    return opcode == OP_PRINTF || opcode == OP_CALL || opcode == OP_RUNTIME_CALL ||
           opcode_class(opcode) == CLASS_COPY ||
           (opcode_writes_memory(opcode) && !is_local_access(finder, instruction));
}

gboolean share_an_array(const RoleFinder *finder, const Instruction *a, const Instruction *b)
{
    return code_value(finder->code, a->sources[SOURCE_BASE])->origins ==
               code_value(finder->code, b->sources[SOURCE_BASE])->origins &&
           dependence_variable(finder->dependence, a) == dependence_variable(finder->dependence, b);
}

static const Value *original(const RoleFinder *finder, ValueId id)
{
    return code_value(finder->code, dependence_original(finder->dependence, id));
}

gboolean has_one_address(const RoleFinder *finder, const Instruction *access)
{
    for (guint k = SOURCE_BASE; k < SOURCE_DATA; k++)
        if (access->sources[k] != NO_VALUE &&
            !dependence_is_uniform(finder->dependence, access->sources[k]))
            return FALSE;
    return TRUE;
}

guint8 results_feed(const RoleFinder *finder, const Instruction *instruction)
{
    guint8 feeds = 0;
    for (guint k = 0; k < instruction->n_results; k++)
        feeds |= finder->feeds[instruction->results[k]];
    return feeds;
}

gboolean is_in_loop(const RoleFinder *finder, const Instruction *instruction)
{
    guint at = code_index(finder->code, instruction);
    for (guint i = 0; i < finder->loops->len; i++) {
        LoopSpan loop = g_array_index(finder->loops, LoopSpan, i);
        if (loop.first <= at && at <= loop.last)
            return TRUE;
    }
    return FALSE;
}

static guint8 source_feeds(const RoleFinder *finder, const Instruction *instruction, guint source)
{
    const Form *form = &instruction->form;
    if (opcode_class(form->opcode) == CLASS_CHECK)
        return 0;
    if (instruction->n_targets > 0)
        return FEEDS_BRANCH;
    if (form_has(form, MOD_CAS) && source == SOURCE_DATA)
        return FEEDS_COMPARAND;
    if (form->opcode == OP_ST && source >= SOURCE_DATA) {
        guint space = address_tag(dependence_variable(finder->dependence, instruction));
        if (space == ADDRESS_LOCAL ||
            (space == ADDRESS_SHARED && has_one_address(finder, instruction)))
            return FEEDS_VARIABLE;
    }
    guint8 feeds = results_feed(finder, instruction);
    if (!opcode_passes_values(form->opcode))
        return FEEDS_DATA | (feeds & FEEDS_COLLECTIVE);
    return feeds | (form_pick(form, MOD_EQ, MOD_NE) != MOD_NONE ? FEEDS_EQUALITY : 0) |
           (opcode_class(form->opcode) == CLASS_COLLECTIVE ? FEEDS_COLLECTIVE : 0);
}

/* Gives whether anything was learnt. */
static gboolean follow_uses(RoleFinder *finder, guint at)
{
    const Instruction *instruction = code_instruction(finder->code, at);
    guint branch = instruction->n_targets > 0 ? at : G_MAXUINT;
    for (guint k = 0; k < instruction->n_results; k++)
        branch = MIN(branch, finder->first_branch[instruction->results[k]]);
    gboolean changed = FALSE;
    for (guint k = 0; k < instruction->n_sources; k++) {
        ValueId id = instruction->sources[k];
        guint8 added = source_feeds(finder, instruction, k) & ~finder->feeds[id];
        changed |= added != 0;
        finder->feeds[id] |= added;
        if (branch >= at)
            finder->first_branch[id] = MIN(finder->first_branch[id], branch);
    }
    return changed;
}

static void list_instruction(RoleFinder *finder, guint at)
{
    Instruction *instruction = code_instruction(finder->code, at);
    Opcode opcode = instruction->form.opcode;
    if (opcode == OP_ATOM || opcode == OP_RED)
        g_ptr_array_add(finder->atomics, instruction);
    if (opcode_class(opcode) == CLASS_COLLECTIVE)
        g_array_append_val(finder->collectives, at);
    for (guint k = 0; k < instruction->n_targets; k++)
        if (instruction->targets[k] <= at)
            g_array_append_val(finder->loops, ((LoopSpan){instruction->targets[k], at}));
}

RoleFinder *role_finder_new(const KernelCode *code, const Dependence *dependence)
{
    RoleFinder *finder = g_new(RoleFinder, 1);
    *finder = (RoleFinder){code,
                           dependence,
                           g_new0(guint8, code->values->len),
                           g_new(guint, code->values->len),
                           g_ptr_array_new(),
                           g_array_new(FALSE, FALSE, sizeof(LoopSpan)),
                           g_array_new(FALSE, FALSE, sizeof(guint))};
    for (ValueId id = 0; id < code->values->len; id++)
        finder->first_branch[id] = G_MAXUINT;
    for (guint at = 0; at < code->instructions->len; at++)
        list_instruction(finder, at);
    for (gboolean changed = TRUE; changed;) {
        changed = FALSE;
        for (guint at = code->instructions->len; at-- > 0;)
            changed |= follow_uses(finder, at);
    }
    finder->pollers = find_pollers(finder);
    return finder;
}

void role_finder_free(RoleFinder *finder)
{
    g_free(finder->feeds);
    g_free(finder->first_branch);
    g_ptr_array_unref(finder->atomics);
    g_array_unref(finder->loops);
    g_array_unref(finder->collectives);
    g_hash_table_unref(finder->pollers);
    g_free(finder);
}

typedef struct {
    const RoleFinder *finder;
    const Dependents *excluded;
    Dependents dependents;
    GArray *pending;
} DependentSearch;

static void add_results(DependentSearch *search, const Instruction *instruction,
                        guint least_definitions)
{
    for (guint k = 0; k < instruction->n_results; k++) {
        ValueId id = instruction->results[k];
        if (dependence_definitions(search->finder->dependence, id).count >= least_definitions &&
            (search->excluded == NULL || !dependents_hold(search->excluded, id)) &&
            g_hash_table_add(search->dependents.values, GUINT_TO_POINTER(id)))
            g_array_append_val(search->pending, id);
    }
}

/* A value with one definition is used only where that has run, so a branch does not choose it. */
static void add_chosen(DependentSearch *search, const Instruction *branch)
{
    const KernelCode *code = search->finder->code;
    g_autoptr(GHashTable) controlled = code_controlled_by(code, code_index(code, branch));
    FOR_INSTRUCTIONS (instruction, controlled)
        add_results(search, instruction, 2);
}

Dependents dependents_of(const RoleFinder *finder, const Instruction *start, gboolean chosen,
                         const Dependents *excluded)
{
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(ValueId));
    DependentSearch search = {
        finder, excluded, {g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)}, pending};
    add_results(&search, start, 0);
    for (guint next = 0; next < pending->len; next++) {
        Instructions users =
            dependence_users(finder->dependence, g_array_index(pending, ValueId, next));
        for (guint i = 0; i < users.count; i++) {
            const Instruction *user = users.items[i];
            if (opcode_passes_values(user->form.opcode))
                add_results(&search, user, 0);
            else if (user->n_targets > 0 &&
                     g_hash_table_add(search.dependents.branches, (gpointer)user) && chosen)
                add_chosen(&search, user);
        }
    }
    return search.dependents;
}

void dependents_clear(Dependents *dependents)
{
    g_hash_table_unref(dependents->values);
    g_hash_table_unref(dependents->branches);
}

static gboolean is_exchanged(const RoleFinder *finder, const Instruction *load)
{
    if (results_feed(finder, load) & (FEEDS_COLLECTIVE | FEEDS_VARIABLE))
        return TRUE;
    guint at = code_index(finder->code, load), branch = G_MAXUINT;
    for (guint k = 0; k < load->n_results; k++)
        branch = MIN(branch, finder->first_branch[load->results[k]]);
    for (guint i = 0; branch != G_MAXUINT && i < finder->collectives->len; i++)
        if (g_array_index(finder->collectives, guint, i) > at)
            return branch < g_array_index(finder->collectives, guint, i);
    return branch != G_MAXUINT;
}

/* Such as atomicAdd(p, 0) and atomicCAS(p, 1, 1). */
static gboolean only_reads(const RoleFinder *finder, const Instruction *atomic)
{
    if (form_has(&atomic->form, MOD_CAS))
        return dependence_same_value(finder->dependence, atomic->sources[SOURCE_DATA],
                                     atomic->sources[SOURCE_DATA + 1]);
    const Value *operand = original(finder, atomic->sources[SOURCE_DATA]);
    return operand->kind == VALUE_CONSTANT && operand->bits == 0 &&
           (form_has(&atomic->form, MOD_ADD) || form_has(&atomic->form, MOD_OR) ||
            form_has(&atomic->form, MOD_XOR));
}

/* A compare-and-swap or an exchange whose result says whether the thread got something. */
static gboolean is_claim(const RoleFinder *finder, const Instruction *atomic)
{
    return form_pick(&atomic->form, MOD_CAS, MOD_EXCH) != MOD_NONE &&
           (results_feed(finder, atomic) & (FEEDS_BRANCH | FEEDS_VARIABLE | FEEDS_EQUALITY));
}

/* A volatile store after a claim of its word gives the lock back. One that only comes before is no
 * signal either: it sets the word up. */
static Role role_of_volatile_store(const RoleFinder *finder, const Instruction *store)
{
    Role role = ROLE_SIGNAL;
    for (guint i = 0; i < finder->atomics->len; i++) {
        const Instruction *atomic = finder->atomics->pdata[i];
        if (!is_claim(finder, atomic) || only_reads(finder, atomic) ||
            !share_an_array(finder, atomic, store))
            continue;
        const Instruction *first = MIN(atomic, store);
        g_autoptr(GHashTable) after =
            code_reach(finder->code, code_index(finder->code, first), G_MAXUINT, NULL);
        if (!g_hash_table_contains(after, MAX(atomic, store)))
            continue;
        if (first == atomic &&
            (form_has(&atomic->form, MOD_CAS) ||
             dependence_is_constant(finder->dependence, atomic->sources[SOURCE_DATA])))
            return ROLE_ATOMIC;
        if (has_one_address(finder, store) &&
            dependence_same_address(finder->dependence, atomic, store))
            role = ROLE_DATA;
    }
    return role;
}

static Traits traits_of_atomic(const RoleFinder *finder, const Instruction *atomic)
{
    const Form *form = &atomic->form;
    gboolean reads = only_reads(finder, atomic), claims = is_claim(finder, atomic);
    Traits traits = {ROLE_ATOMIC, HANDOVER_FLAG};
    if (reads || (claims && g_hash_table_contains(finder->pollers, atomic)))
        traits.role = ROLE_POLL;
    if (!reads && form_pick(form, MOD_ADD, MOD_DEC) != MOD_NONE)
        traits.handover = HANDOVER_TICKET;
    else if (!reads && claims && form_has(form, MOD_CAS) &&
             dependence_is_constant(finder->dependence, atomic->sources[SOURCE_DATA]))
        traits.handover = HANDOVER_LOCK;
    traits.waits = reads && g_hash_table_lookup(finder->pollers, atomic) != NULL;
    traits.sees_earlier = (results_feed(finder, atomic) & (FEEDS_EQUALITY | FEEDS_VARIABLE)) != 0;
    return traits;
}

static Role role_of_load(const RoleFinder *finder, const Instruction *load)
{
    if (load->strength == STRENGTH_ATOMIC ||
        (load->strength == STRENGTH_VOLATILE && is_volatile_poll(finder, load)))
        return ROLE_POLL;
    return is_guess(finder, load) ? ROLE_GUESS : ROLE_DATA;
}

Traits role_finder_traits(const RoleFinder *finder, const Instruction *access)
{
    Opcode opcode = access->form.opcode;
    Traits traits = {access->strength == STRENGTH_ATOMIC ? ROLE_ATOMIC : ROLE_DATA, HANDOVER_FLAG};
    if (opcode == OP_ATOM || opcode == OP_RED)
        return traits_of_atomic(finder, access);
    if (opcode == OP_ST && access->strength == STRENGTH_VOLATILE)
        traits.role = role_of_volatile_store(finder, access);
    if (opcode == OP_LD && !is_local_access(finder, access)) {
        traits.role = role_of_load(finder, access);
        traits.waits = g_hash_table_lookup(finder->pollers, access) != NULL;
        traits.is_exchanged = is_exchanged(finder, access);
        traits.is_only_tested = (results_feed(finder, access) & ~FEEDS_EQUALITY) == FEEDS_BRANCH;
    }
    /* The whole warp takes part in a matrix load, and has its values once it is over. */
    traits.is_exchanged |= opcode_class(opcode) == CLASS_MATRIX;
    return traits;
}
