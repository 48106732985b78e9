#include "runtime/guard.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { OPEN, READ_ONLY, CLOSED };

/* One instruction can touch two arrays, each across the edge of a page, and fault twice on each. */
enum { MOST_YIELDS = 8 };

typedef struct {
    Allocation *allocation;
    gsize page;
    guint8 level;
} Yield;

static GPtrArray *guarded;
static _Thread_local Yield yields[MOST_YIELDS];
static _Thread_local guint n_yields;

static gsize page_of(gsize offset)
{
    return offset / (gsize)getpagesize();
}

static gsize count_pages(const Allocation *allocation)
{
    return page_of(allocation->bytes - 1) + 1;
}

static void set_level(Allocation *allocation, gsize first, gsize count, guint8 level)
{
    static const int rights[] = {PROT_READ | PROT_WRITE, PROT_READ, PROT_NONE};
    gsize size = (gsize)getpagesize();
    if (mprotect(GSIZE_TO_POINTER(allocation->address + first * size), count * size,
                 rights[level]) == 0)
        memset(allocation->guards + first, level, count);
    else if (count < count_pages(allocation)) /* the system's limit on mappings */
        set_level(allocation, 0, count_pages(allocation), OPEN);
}

void guard_raise(const Span *span)
{
    Allocation *allocation = span->allocation;
    if (!allocation_is_mapped(allocation) || allocation->array == NULL)
        return;
    if (guarded == NULL)
        guarded = g_ptr_array_new();
    if (allocation->guards == NULL) {
        allocation->guards = g_malloc0(count_pages(allocation));
        g_ptr_array_add(guarded, allocation);
    }
    guint8 level = span->writes ? CLOSED : READ_ONLY;
    gsize end = page_of(span->offset + span_length(span) - 1) + 1;
    for (gsize page = page_of(span->offset); page < end; page++) {
        gsize first = page;
        while (page < end && allocation->guards[page] < level)
            page++;
        if (page > first)
            set_level(allocation, first, page - first, level);
    }
}

void guards_drop_all(void)
{
    while (guarded != NULL && guarded->len > 0) {
        Allocation *allocation = g_ptr_array_steal_index(guarded, guarded->len - 1);
        if (allocation->array != NULL)
            set_level(allocation, 0, count_pages(allocation), OPEN);
        g_clear_pointer(&allocation->guards, g_free);
    }
}

GuardFault guard_yield(Allocation *allocation, gsize offset)
{
    gsize page = page_of(offset);
    guint8 level = allocation->guards != NULL ? allocation->guards[page] : OPEN;
    if (level == OPEN)
        return FAULT_NOT_GUARDED;
    if (n_yields < MOST_YIELDS)
        yields[n_yields++] = (Yield){allocation, page, level};
    set_level(allocation, page, 1, level - 1);
    return level == CLOSED ? FAULT_MAY_READ : FAULT_WRITES;
}

void guards_restore(void)
{
    while (n_yields > 0) {
        const Yield *yield = &yields[--n_yields];
        if (yield->allocation->guards != NULL && yield->allocation->array != NULL)
            set_level(yield->allocation, yield->page, 1, yield->level);
    }
}

void guards_leave_open(void)
{
    n_yields = 0;
}
