/* The state of a running launch. A worker is a host thread; it runs whole blocks, a warp at a time.
 * A register is 32 lanes side by side, and an op does one instruction for all the active ones. */
#pragma once

#include "sim/run.h"

typedef struct Warp Warp;
typedef struct Block Block;
typedef struct Worker Worker;
typedef struct Route Route;
typedef struct RegionCache RegionCache;
typedef struct LoopCheck LoopCheck;
typedef struct PointsTo PointsTo;
typedef struct AsyncCopies AsyncCopies;

#define ALL_LANES G_MAXUINT32

enum { WARPGROUP_WARPS = 4 };

/* GCC loses the hint of GLib's own macros in a function that it inlines. */
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define INLINE static inline __attribute__((always_inline))

/* Runs the statement once for each lane of `lanes`, from the lowest up. */
#define FOR_LANES_IN(lane, lanes)                                             \
    for (guint32 lane##_left = (lanes), lane;                                 \
         lane##_left != 0 && (lane = (guint32)__builtin_ctz(lane##_left), 1); \
         lane##_left &= lane##_left - 1)
#define FOR_LANES(lane) for (guint32 lane = 0; lane < WARP_SIZE; lane++)

static inline guint first_lane(guint32 lanes)
{
    return (guint)__builtin_ctz(lanes);
}

/* Runs one op. Returns the op to run next, or NULL when the warp must yield. */
typedef const Op *(*Handler)(const Op *op, Warp *warp, guint8 *registers);

struct Op {
    Handler run;
    Handler next;           /* the next op's `run`, or run_pause; see op_go_on() */
    guint32 d, a, b, c;     /* the register offsets of its first result and first three sources */
    guint32 spares_lanes;   /* all ones unless inactive lanes of the result may be overwritten */
    guint32 detail;         /* for the handler's own use */
    guint32 route;          /* its index in a warp's `routes` */
    guint32 cost : 31;      /* the instructions in the basic block that this op ends */
    guint32 is_special : 1; /* a jump that polls, or whose loop is counted */
    const Op *taken, *other;
    const Instruction *instruction;
    Handler inner; /* a handler that `run` wraps */
};

/* Lanes of a warp that are at the same op. */
typedef struct {
    const Op *op;
    guint32 lanes;
    guint32 depth; /* the number of active calls that were not inlined */
} Path;

typedef struct {
    Path paths[WARP_SIZE];
    guint count;
    guint32 lanes;
} PathSet;

/* What a warp keeps for each depth of calls. */
typedef struct {
    guint8 *local; /* a frame for each lane */
    guint8 *saved_registers;
    const Op *calls[WARP_SIZE];
    const Routine *routines[WARP_SIZE];
    guint32 stack_bytes[WARP_SIZE]; /* the stack that the callers would use on a GPU */
} CallLevel;

struct Warp {
    guint32 mask;     /* the active lanes */
    guint32 inactive; /* live lanes that are not active */
    gint64 fuel;      /* the instructions left in its time slice */
    /* Where the next ready path waits; a jump to or past it must switch paths. */
    const Op *next_path_at;
    guint8 *registers;
    Route *routes;
    Block *block;
    Run *run;
    guint64 changes; /* a count of writes that other threads could see */
    guint32 depth, live, index;
    guint spins;                 /* iterations of a polling loop that changed nothing */
    gboolean yields;             /* its time slice is over */
    gboolean is_single_stepping; /* each handler must return after its own op */
    /* Where the active lanes continue, after they have left the dispatch loop. */
    const Op *resume_at;
    const Op *loop; /* the longest backward jump, during a loop check or once over budget */
    guint32 loop_lanes;
    GPtrArray *levels; /* CallLevel */
    AsyncCopies *copies;
    guint32 returned;                 /* lanes that have reached a `return` that ends the thread */
    guint32 (*iterations)[WARP_SIZE]; /* for each CountedLoop, since each lane entered it */
    const guint32 *unset_bytes;       /* an observer may set it: see access_is_watched() */

    PathSet ready;      /* the one furthest behind is last */
    PathSet sleeping;   /* polling lanes, which run again after every other lane and warp has run */
    PathSet at_barrier; /* at a barrier of the block */
    PathSet at_collective; /* at a warp primitive, until the rest of its mask arrives */

    /* Lanes that have arrived at the cluster's barrier in its current phase, and lanes whose phase
     * is over but that have not waited yet. */
    guint32 cluster_arrived, cluster_passed;
    guint32 n_registers;    /* from setmaxnreg; 0 before that */
    guint32 regrouping;     /* parked lanes that wait for the rest of the warp */
    guint64 product_groups; /* those of wgmma that it has committed */
    Path failed_test;       /* its last test of an mbarrier, if that failed; or else all zero */
    guint64 failed_barrier; /* the address of that mbarrier */
    PathSet parked;         /* see waits.h */
};

/* Blocks that run together, on one worker. Their memory lasts until the last of them ends. */
typedef struct {
    guint n_blocks, n_running;
    guint64 phase; /* how often its barrier has opened */
    Block *blocks[MAX_CLUSTER_BLOCKS];
} Cluster;

enum { BLOCK_BARRIERS = 16 };

typedef enum {
    BLOCK_RUNNING,
    BLOCK_WAITING,         /* it has polled for a long time and changed nothing */
    BLOCK_STUCK,           /* it repeats one state exactly, and will until memory changes */
    BLOCK_ENDLESS,         /* the same, and it does not depend on memory that can change */
    BLOCK_OVER_BUDGET,     /* it has used up its budget */
    BLOCK_AT_GRID_BARRIER, /* it can do nothing until that opens */
    BLOCK_DONE,
} BlockState;

struct Block {
    Worker *worker;
    guint slot;    /* a worker reuses its Block structs; this is the index among them */
    guint64 index; /* flat, in the grid */
    guint64 rank;  /* its position in the schedule's order */
    guint8 *shared;
    Warp *warps;
    RegionCache *region_caches;
    guint32 live_warps, ready_warps;
    guint32 plain_barrier_warps; /* whole warps that reached one __syncthreads() in this round */
    const Op *plain_barrier;     /* that barrier */
    guint32 arrived[BLOCK_BARRIERS];  /* masks of warps */
    guint32 passing[BLOCK_BARRIERS];  /* the arrived warps that do not wait */
    guint32 expected[BLOCK_BARRIERS]; /* threads; 0 for all */
    gboolean is_stepped; /* observers are called before each op; an observer may set it */

    BlockState state;
    guint64 spent, ticks;
    guint64 changes_seen, state_hash; /* after its last round */
    guint idle_rounds;
    guint32 finished_thread; /* the first that ran to the kernel's last brace, plus one */

    Path at_grid_barrier; /* its first thread, while that waits there; otherwise all zero */
    guint64 grid_arrivals, grid_phase; /* how often it has arrived at that barrier, and passed it */

    Cluster *cluster; /* the `own_cluster` of its block of rank 0 */
    guint cluster_rank;
    Cluster own_cluster;

    guint64 loop_check_at;      /* the value of `spent` at which the next loop check starts */
    LoopCheck *loop_check;      /* the current check, or one that has proved the block stuck */
    gboolean is_checking_loops; /* a loop check is running */
};

struct Worker {
    Run *run;
    GPtrArray *observers;
    GPtrArray *resident, *spare;               /* Block */
    GQueue at_grid_barrier, past_grid_barrier; /* Block: those that it has set aside */
    GPtrArray *blocks;                         /* all that it has made, by their slots */
    GArray *block_values;                      /* the ValueIds that are set for each block */
    guint64 next_rank, end_rank;               /* the blocks that it has claimed */
    guint64 changes;
    guint64 random;
    GString *output;
    GArray *output_pieces; /* OutputPiece */
    gboolean trapped;
    gboolean has_stuck_block;
    PointsTo *points_to; /* NULL until a loop check needs it */
};

/* What one block printed, up to `end` in its worker's output. */
typedef struct {
    guint64 rank;
    gsize end;
} OutputPiece;

/* Its position in the order in which one worker would run the blocks, phase after phase. */
static inline guint64 block_turn(const Block *block)
{
    const Run *run = block->worker->run;
    return run->first_rank + block->grid_phase * run->n_blocks + block->rank;
}

/* Every handler except a jump ends with this. It compiles to a separate jump in each handler, which
 * a processor predicts better than one shared jump. */
static inline const Op *op_go_on(const Op *op, Warp *warp, guint8 *registers)
{
    return UNLIKELY(warp->is_single_stepping) ? op + 1 : op->next(op + 1, warp, registers);
}

/* Registers, for handlers that take operands of any width. */

static inline guint64 lane_get(const Warp *warp, ValueId id, guint lane)
{
    const Value *value = code_value(warp->run->code, id);
    const guint8 *at = warp->registers + value->offset;
    if (value->width == WIDTH_PREDICATE)
        return *(const guint32 *)at >> lane & 1;
    return value->width == WIDTH_64 ? ((const guint64 *)at)[lane] : ((const guint32 *)at)[lane];
}

static inline void lane_set(Warp *warp, ValueId id, guint lane, guint64 bits)
{
    const Value *value = code_value(warp->run->code, id);
    guint32 *at = (guint32 *)(warp->registers + value->offset);
    if (value->width == WIDTH_PREDICATE)
        *at = (*at & ~(1u << lane)) | (guint32)(bits & 1) << lane;
    else if (value->width == WIDTH_64)
        ((guint64 *)at)[lane] = bits;
    else
        at[lane] = (guint32)bits;
}

static inline guint64 source_get(const Warp *warp, const Op *op, guint source, guint lane)
{
    return lane_get(warp, op->instruction->sources[source], lane);
}

static inline guint32 warp_thread(const Warp *warp, guint lane)
{
    return warp->index * WARP_SIZE + lane;
}

/* bind.c: chooses a handler for each instruction. */
void run_bind(Run *run);

/* worker.c */
guint64 worker_random(Worker *worker);

/* registers.c: a Block's memory, and the values that are set before a warp starts. */
Block *block_new(Worker *worker);
void block_free(Block *block);
void block_start(Block *block, guint64 index, guint64 rank);

/* NULL, with the run stopped, when there is no memory for it. */
CallLevel *warp_level(Warp *warp, guint depth);

/* block.c: runs until the block's state changes, or only briefly under a shuffled schedule. */
void block_run(Block *block);
void block_report_hang(Block *block);

/* Whether memory has changed in a way that may let a stuck block continue. */
gboolean block_may_continue(const Block *block);
guint64 hash_words(guint64 hash, const void *bytes, gsize size);

/* Adds the position of each of the block's lanes to a hash. */
guint64 block_hash_positions(const Block *block, guint64 hash);

/* warp.c */
void path_set_add(PathSet *set, Path path);

/* Takes `lanes` out of the set. They go on after the op that they were at. */
void warp_release(Warp *warp, PathSet *set, guint32 lanes);

/* Picks the lanes to run next, once the active ones have been put in a set or have exited. */
const Op *warp_resume(Warp *warp);

/* Sends the active lanes to the op's targets: `taken` to the first, and the rest to the second. */
const Op *warp_branch(Warp *warp, const Op *op, guint32 taken);
void warp_exit_lanes(Warp *warp, guint32 lanes);

/* What a handler returns once observers have run: they may have stopped the run, or begun stepping.
 */
const Op *warp_after_observers(Warp *warp, const Op *op);

/* barrier.c */
void warp_reach_barrier(Warp *warp);
void block_release_complete_barriers(Block *block);
void block_finish_plain_barrier(Block *block);
void block_break_barrier_deadlock(Block *block);

/* collective.c */
void warp_complete_collectives(Warp *warp);
void warp_break_collective_deadlock(Warp *warp);

/* heap.c: malloc, which gives 0 when the heap is full, and free. */
guint64 heap_allocate(Warp *warp, const Op *op, gsize bytes);
void heap_release(Warp *warp, const Op *op, guint lane, guint64 address);

/* async.c */
void async_copies_free(AsyncCopies *copies);

#define LANE_OP(...)
#define WARP_OP(id, mnemonic, operands, types, modifiers, class, handler) \
    const Op *handler(const Op *op, Warp *warp, guint8 *registers);
#include "ptx/opcodes.def"

const Op *run_lanes(const Op *op, Warp *warp, guint8 *registers);
const Op *run_checked_cast(const Op *op, Warp *warp, guint8 *registers);
const Op *run_plain_barrier(const Op *op, Warp *warp, guint8 *registers);
const Op *run_jump(const Op *op, Warp *warp, guint8 *registers);

/* Returns to the dispatch loop, which continues at `op`. */
const Op *run_pause(const Op *op, Warp *warp, guint8 *registers);

/* Declares a handler, which need not use all of its parameters. */
#define HANDLER(name)                                                    \
    const Op *name(const Op *op G_GNUC_UNUSED, Warp *warp G_GNUC_UNUSED, \
                   guint8 *registers G_GNUC_UNUSED)
