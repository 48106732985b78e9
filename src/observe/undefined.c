/* Keeps track of which bytes have been written, and hands reads of the others to taint.c. */
#include <string.h>

#include "observe/observers.h"
#include "observe/taint.h"
#include "observe/unset-locals.h"
#include "sim/eval.h"

typedef struct {
    guint8 *written;                      /* a bit for each byte of shared memory */
    guint32 starts[MAX_SHARED_VARIABLES]; /* each variable's first bit, which starts a byte */
    guint32
        n_unwritten[MAX_SHARED_VARIABLES]; /* bytes; reading a variable with none costs nothing */
    Taint *taint;                          /* NULL until the block meets a meaningless value */
    UnsetLocals *locals;                   /* NULL until a local variable is declared */
    gboolean some_have_left;               /* see Origin */
} BlockNotes;

typedef struct {
    Observer observer;
    Report *report;
    GPtrArray *blocks;
} UndefinedObserver;

static BlockNotes *notes_of(Observer *observer, const Block *block)
{
    return block_notes(((UndefinedObserver *)observer)->blocks, block, sizeof(BlockNotes));
}

static Taint *taint_of(Observer *observer, Block *block)
{
    BlockNotes *notes = notes_of(observer, block);
    if (notes->taint == NULL)
        notes->taint = taint_new(block, ((UndefinedObserver *)observer)->report);
    return notes->taint;
}

/* An access is aligned, so its bits are some of one byte's, or whole bytes. */
static guint8 bits_in_byte(guint32 offset, guint32 size)
{
    return size >= 8 ? 0xff : (guint8)(((1u << size) - 1) << offset % 8);
}

/* Other workers may be setting other bits of the same byte. */
static guint8 load_bits(const guint8 *bits, gsize at)
{
    return __atomic_load_n(&bits[at], __ATOMIC_RELAXED);
}

static gboolean all_written(const guint8 *bits, guint32 offset, guint32 size)
{
    guint8 missing = 0;
    for (guint32 at = offset / 8; at <= (offset + size - 1) / 8; at++)
        missing |= ~load_bits(bits, at) & bits_in_byte(offset, size);
    return missing == 0;
}

static gboolean any_written(const guint8 *bits, guint32 offset, guint32 size)
{
    for (guint32 at = offset / 8; at <= (offset + size - 1) / 8; at++)
        if (load_bits(bits, at) & bits_in_byte(offset, size))
            return TRUE;
    return FALSE;
}

/* Gives how many bytes were not written before. */
static guint32 set_bits(guint8 *bits, gsize at, guint8 wanted, gboolean is_contended)
{
    guint8 had = load_bits(bits, at);
    if ((wanted & ~had) == 0)
        return 0;
    if (is_contended && wanted != 0xff)
        __atomic_fetch_or(&bits[at], wanted, __ATOMIC_RELAXED);
    else
        __atomic_store_n(&bits[at], had | wanted, __ATOMIC_RELAXED);
    return wanted == 0xff && had == 0 ? 8 : (guint32)__builtin_popcount(wanted & ~had);
}

static guint32 mark_written(guint8 *bits, guint32 start, const Access *access,
                            gboolean is_contended)
{
    guint32 n_new = 0, size = access->size;
    if (access_is_one_run(access) && (start + access->offsets[0]) % 8 == 0) {
        for (guint32 i = 0; i < size * WARP_SIZE / 8; i++)
            n_new += set_bits(bits, (start + access->offsets[0]) / 8 + i, 0xff, is_contended);
        return n_new;
    }
    FOR_LANES_IN (lane, access->lanes) {
        guint32 offset = start + access->offsets[lane];
        for (guint32 at = offset / 8; at <= (offset + size - 1) / 8; at++)
            n_new += set_bits(bits, at, bits_in_byte(offset, size), is_contended);
    }
    return n_new;
}

/* A struct is copied a word at a time, by loads that stand side by side and have one place. */
static gboolean has_sibling(const KernelCode *code, const Instruction *load)
{
    enum { REACH = 3 };
    guint at = (guint)(load - code_instruction(code, 0));
    for (guint i = MAX(at, REACH) - REACH; i < MIN(at + REACH, code->instructions->len); i++) {
        const Instruction *other = code_instruction(code, i);
        if (i != at && other->form.opcode == OP_LD && other->place.line == load->place.line &&
            other->place.column == load->place.column)
            return TRUE;
    }
    return FALSE;
}

/* Whether unwritten bytes are perhaps a gap in a struct, as memcpy or an assignment meets it. */
static gboolean may_be_padding(const KernelCode *code, const Origin *origin, const guint8 *bits,
                               guint32 start)
{
    enum { WIDEST_GAP = 16 };
    if (origin->size == 1 && load_bits(bits, (start + origin->offset) / 8) != 0)
        return TRUE;
    guint32 from = (MAX(origin->offset, WIDEST_GAP) - WIDEST_GAP) / 8 * 8;
    guint32 size = MIN(origin->offset + WIDEST_GAP, origin->region->bytes) - from;
    return any_written(bits, start + from, size) && has_sibling(code, origin->op->instruction);
}

/* A load keeps the value in a register. Anything else that reads it has used it. */
static void follow_read(Observer *observer, Warp *warp, guint part, Origin origin)
{
    const Instruction *instruction = origin.op->instruction;
    if (instruction->form.opcode == OP_LD ||
        opcode_class(instruction->form.opcode) == CLASS_TEXTURE)
        taint_register(taint_of(observer, warp->block), warp, instruction->results[part],
                       origin.thread % WARP_SIZE, origin);
    else if (origin.is_partial)
        return; /* an atomic on a word may be meant for one of its bytes */
    else if (warp->run->n_workers > 1 && origin.region->space == SPACE_GLOBAL)
        run_stop(warp->run, RUN_NEEDS_ORDER); /* only the first of many atomics sees it */
    else
        origin_report(((UndefinedObserver *)observer)->report, warp->block, &origin);
}

static void check_read(Observer *observer, Warp *warp, const Access *access, const guint8 *bits,
                       guint32 start)
{
    const Instruction *instruction = access->op->instruction;
    gboolean is_plain = instruction->form.opcode == OP_LD;
    gboolean is_fetch = opcode_class(instruction->form.opcode) == CLASS_TEXTURE;
    guint n_parts = is_plain ? instruction->n_results : is_fetch ? access->n_channels : 1;
    guint size = access->size / n_parts, first_result = is_fetch ? access->first_result : 0;
    /* An exchange needs no old value. */
    if (form_has(&instruction->form, MOD_EXCH) && instruction->n_results == 0)
        return;
    guint32 suspects = access->size > 8 ? access->lanes : 0, wanted = bits_in_byte(0, access->size);
    FOR_LANES_IN (lane, access->lanes & ~suspects) {
        guint32 bit = start + access->offsets[lane];
        suspects |= (guint32)((~(guint32)load_bits(bits, bit / 8) >> bit % 8 & wanted) != 0)
                    << lane;
    }
    /* Where the written part of an array ends inside an element, those after it tell more. */
    gboolean reads_nothing = FALSE;
    FOR_LANES_IN (lane, suspects)
        reads_nothing |= !any_written(bits, start + access->offsets[lane], access->size);
    FOR_LANES_IN (lane, suspects) {
        for (guint k = 0; k < n_parts; k++) {
            guint32 offset = access->offsets[lane] + k * size;
            if (all_written(bits, start + offset, size))
                continue;
            Origin origin = {ORIGIN_MEMORY,
                             access->op,
                             warp_thread(warp, lane),
                             access->region,
                             offset,
                             size,
                             .some_have_left = access->region->space == SPACE_SHARED &&
                                               notes_of(observer, warp->block)->some_have_left};
            origin.is_partial = any_written(bits, start + offset, size);
            origin.may_be_padding = may_be_padding(warp->run->code, &origin, bits, start);
            /* A struct with small gaps is common, and to follow each would slow right kernels. */
            if (!origin.is_partial ||
                (!reads_nothing && !load_may_copy_struct(warp->run->code, instruction)))
                follow_read(observer, warp, first_result + k, origin);
        }
    }
}

static void check_local(Observer *observer, Warp *warp, const Access *access)
{
    UnsetLocals *locals = notes_of(observer, warp->block)->locals;
    const Instruction *instruction = access->op->instruction;
    guint n_parts = instruction->form.opcode == OP_LD ? instruction->n_results : 1,
          size = access->size / n_parts;
    FOR_LANES_IN (lane, unset_locals_access(locals, warp, access)) {
        for (guint k = 0; k < n_parts; k++) {
            Origin origin = {ORIGIN_MEMORY,
                             access->op,
                             warp_thread(warp, lane),
                             access->region,
                             access->offsets[lane] + k * size,
                             size};
            if (unset_locals_describe(locals, warp, access, &origin))
                follow_read(observer, warp, k, origin);
        }
    }
}

static void on_access(Observer *observer, Warp *warp, const Access *access)
{
    BlockNotes *notes = notes_of(observer, warp->block);
    const Region *region = access->region;
    if (notes->taint != NULL)
        taint_access(notes->taint, warp, access);
    if (region->space == SPACE_LOCAL && notes->locals != NULL)
        check_local(observer, warp, access);

    gboolean is_shared = region->space == SPACE_SHARED;
    if (is_shared && access->remote != NULL)
        notes = notes_of(observer, access->remote);
    guint8 *bits = is_shared               ? notes->written
                   : region->array != NULL ? region->array->defined
                                           : NULL;
    if (bits == NULL || (is_shared && notes->n_unwritten[region->index] == 0))
        return;
    guint32 start = is_shared ? notes->starts[region->index] : 0;
    if (access->kind != ACCESS_WRITE)
        check_read(observer, warp, access, bits, start);
    guint32 n_new = access->kind != ACCESS_READ
                        ? mark_written(bits, start, access, !is_shared && warp->run->n_workers > 1)
                        : 0;
    if (is_shared)
        notes->n_unwritten[region->index] -= n_new;
}

static void on_block_started(Observer *observer, Block *block)
{
    const Run *run = block->worker->run;
    BlockNotes *notes = notes_of(observer, block);
    g_clear_pointer(&notes->taint, taint_free);
    notes->some_have_left = FALSE;
    if (notes->locals != NULL)
        unset_locals_forget(notes->locals);
    guint n_shared = run->code->shared->len;
    if (notes->written == NULL)
        notes->written = g_malloc(run->shared_bytes / 8 + n_shared + 1);
    gsize start = 0;
    for (guint i = 0; i < n_shared; i++) {
        const Region *region = run->regions->pdata[i];
        notes->n_unwritten[i] = region->variable->is_cleared ? 0 : region->bytes;
        notes->starts[i] = (guint32)start;
        start = round_up(start + region->bytes, 8);
    }
    memset(notes->written, 0, start / 8);
}

static void on_barrier(Observer *observer, Block *block, guint32 warps G_GNUC_UNUSED)
{
    const Run *run = block->worker->run;
    guint n_live = 0;
    FOR_LANES_IN (w, block->live_warps)
        n_live += (guint)__builtin_popcount(block->warps[w].live);
    notes_of(observer, block)->some_have_left = n_live < run->n_threads;
}

static void on_step(Observer *observer, Warp *warp, const Op *op)
{
    Taint *taint = notes_of(observer, warp->block)->taint;
    if (taint != NULL)
        taint_step(taint, warp, op);
}

static void on_collective(Observer *observer, Warp *warp, const Collective *collective)
{
    if (collective->without_source != 0 || notes_of(observer, warp->block)->taint != NULL)
        taint_collective(taint_of(observer, warp->block), warp, collective);
}

static void on_declared(Observer *observer, Warp *warp, const Region *region)
{
    BlockNotes *notes = notes_of(observer, warp->block);
    if (notes->locals == NULL)
        notes->locals = unset_locals_new(warp->run);
    unset_locals_declare(notes->locals, warp, region);
}

static void on_bad_value(Observer *observer, Warp *warp, const Op *op, guint32 lanes)
{
    const Instruction *instruction = op->instruction;
    gboolean is_cast = instruction->form.opcode == OP_CVT;
    FOR_LANES_IN (lane, lanes) {
        Origin origin = {is_cast ? ORIGIN_CAST : ORIGIN_REGISTER, op, warp_thread(warp, lane)};
        if (is_cast)
            origin.value = float_decode(instruction->form.types[1], source_get(warp, op, 0, lane));
        taint_register(taint_of(observer, warp->block), warp, instruction->results[0], lane,
                       origin);
    }
}

static void block_notes_free(BlockNotes *notes)
{
    g_clear_pointer(&notes->taint, taint_free);
    g_clear_pointer(&notes->locals, unset_locals_free);
    g_free(notes->written);
    g_free(notes);
}

static void undefined_observer_free(Observer *observer)
{
    g_ptr_array_unref(((UndefinedObserver *)observer)->blocks);
    g_free(observer);
}

Observer *undefined_observer_new(Report *report)
{
    UndefinedObserver *self = g_new(UndefinedObserver, 1);
    *self = (UndefinedObserver){{.block_started = on_block_started,
                                 .step = on_step,
                                 .access = on_access,
                                 .bad_value = on_bad_value,
                                 .declared = on_declared,
                                 .collective = on_collective,
                                 .barrier = on_barrier,
                                 .free = undefined_observer_free},
                                report,
                                g_ptr_array_new_with_free_func((GDestroyNotify)block_notes_free)};
    return &self->observer;
}
