#include "races/sites.h"

#include <string.h>

#include "races/roles.h"
#include "races/shadow.h"

/* Sums of different widths, and bounds of different signedness, do not commute. */
static guint commutes_as(const Instruction *instruction)
{
    const Form *form = &instruction->form;
    Modifier operation = form_pick(form, MOD_AND, MOD_EXCH);
    gboolean commutes = instruction->n_results == 0 && !type_is_float(form->types[0]) &&
                        (operation <= MOD_ADD || operation == MOD_MIN || operation == MOD_MAX);
    return commutes && operation != MOD_NONE ? operation + MODIFIER_COUNT * form->types[0] : 0;
}

static guint16 number_site(GArray *sites, Site site)
{
    guint alike = 0;
    for (guint i = sites->len; i-- > 1;) {
        const Site *known = &g_array_index(sites, Site, i);
        if (memcmp(&known->traits, &site.traits, sizeof site.traits) != 0)
            continue;
        if (same_line(known->instruction->place, site.instruction->place))
            return i;
        alike = MAX(alike, i);
    }
    /* A kernel with too many lines still has its races found, on a line near the right one. */
    enum { RESERVE = 256 };
    if (alike != 0 && sites->len >= MAX_SITES / 4 - RESERVE)
        return alike;
    if (sites->len < MAX_SITES / 4)
        g_array_append_val(sites, site);
    return sites->len - 1;
}

static gboolean may_access_memory(const Instruction *instruction)
{
    OpcodeClass class = opcode_class(instruction->form.opcode);
    return !opcode_passes_values(instruction->form.opcode) && class != CLASS_CONTROL &&
           class != CLASS_CHECK;
}

SiteTable *site_table_new(const KernelCode *code)
{
    SiteTable *table = g_new(SiteTable, 1);
    *table = (SiteTable){code, dependence_new(code), g_array_new(FALSE, TRUE, sizeof(Site)),
                         g_new0(guint16, code->instructions->len),
                         g_new0(guint16, code->instructions->len)};
    g_array_set_size(table->sites, 1);
    gboolean has_fences = FALSE;
    for (guint i = 0; i < code->instructions->len; i++) {
        const Form *form = &code_instruction(code, i)->form;
        has_fences |= form->opcode == OP_FENCE || form_pick(form, MOD_ACQUIRE, MOD_SC) != MOD_NONE;
    }
    g_autoptr(RoleFinder) finder = role_finder_new(code, table->dependence);
    for (guint i = 0; i < code->instructions->len; i++) {
        const Instruction *instruction = code_instruction(code, i);
        if (!may_access_memory(instruction))
            continue;
        Traits traits = role_finder_traits(finder, instruction);
        traits.strength = instruction->strength;
        traits.commutes_as = commutes_as(instruction);
        traits.is_fenced = traits.handover == HANDOVER_LOCK && has_fences;
        /* NVIDIA's libraries signal the mbarriers of other blocks with the default scope. */
        gboolean has_scope = instruction->strength == STRENGTH_ATOMIC &&
                             opcode_class(instruction->form.opcode) != CLASS_MBARRIER;
        traits.within_block = has_scope && form_has(&instruction->form, MOD_CTA);
        traits.within_cluster = has_scope && form_has(&instruction->form, MOD_CLUSTER);
        traits.is_read_only = form_has(&instruction->form, MOD_NC);
        traits.is_texture = form_has(&instruction->form, MOD_TEXTURE);
        table->site_of[i] = number_site(table->sites, (Site){traits, instruction});
        table->has_transfers |= opcode_is_transfer(instruction->form.opcode);
        if (opcode_is_transfer(instruction->form.opcode) && instruction->form.opcode != OP_WGMMA)
            table->atomic_site_of[i] = number_site(
                table->sites, (Site){{ROLE_ATOMIC, HANDOVER_FLAG, STRENGTH_ATOMIC}, instruction});
    }
    return table;
}

void site_table_free(SiteTable *table)
{
    dependence_free(table->dependence);
    g_array_unref(table->sites);
    g_free(table->site_of);
    g_free(table->atomic_site_of);
    g_free(table);
}
