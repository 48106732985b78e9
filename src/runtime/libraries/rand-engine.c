#include "runtime/libraries/rand-engine.h"

#include <math.h>
#include <string.h>

#include "runtime/libraries/gpu-math.h"
#include "runtime/libraries/rand-sequences.h"

enum { LEGACY_LANES = 4096, MRG_LANES = 81920, PHILOX_LANES = 65536 };

struct Engine {
    EngineKind kind;
    guint64 seed, start;
    guint n_lanes;
    Xorwow *xorwow; /* one of these has the lanes, from the first draw on */
    Mrg *mrg;
};

Engine *engine_new(EngineKind kind, gboolean is_legacy, guint64 seed, guint64 position)
{
    Engine *engine = g_rc_box_new(Engine);
    *engine = (Engine){kind, seed, position,
                       kind == ENGINE_MRG32K3A && !is_legacy ? MRG_LANES : LEGACY_LANES};
    return engine;
}

Engine *engine_ref(Engine *engine)
{
    return g_rc_box_acquire(engine);
}

static void engine_clear(gpointer engine)
{
    g_free(((Engine *)engine)->xorwow);
    g_free(((Engine *)engine)->mrg);
}

void engine_unref(Engine *engine)
{
    g_rc_box_release_full(engine, engine_clear);
}

static gboolean is_normal(const Draw *draw)
{
    return draw->distribution == DRAW_NORMAL || draw->distribution == DRAW_LOG_NORMAL;
}

guint64 engine_distance(EngineKind kind, const Draw *draw)
{
    return kind != ENGINE_PHILOX && is_normal(draw) ? draw->count / 2 : draw->count;
}

/* What one turn gives. */
typedef union {
    guint32 bits[2];
    float floats[2];
    double doubles[2];
} Turn;

/* The method of Box and Muller. */
static Turn normal_floats(const Draw *draw, float uniform, float angle)
{
    float radius = sqrtf(-2 * (draw->is_on_host ? logf : gpu_logf)(uniform));
    Turn turn;
    (draw->is_on_host ? sincosf : gpu_sincosf)(angle, &turn.floats[0], &turn.floats[1]);
    for (int i = 0; i < 2; i++) {
        float value = fmaf(turn.floats[i] * radius, (float)draw->deviation, (float)draw->mean);
        turn.floats[i] = draw->distribution == DRAW_LOG_NORMAL
                             ? (draw->is_on_host ? expf : gpu_expf)(value)
                             : value;
    }
    return turn;
}

static Turn normal_doubles(const Draw *draw, double uniform, double revolutions)
{
    double radius = sqrt(-2 * (draw->is_on_host ? log : gpu_log)(uniform));
    Turn turn;
    if (draw->is_on_host)
        sincos(2 * revolutions * G_PI, &turn.doubles[0], &turn.doubles[1]);
    else
        gpu_sincospi(2 * revolutions, &turn.doubles[0], &turn.doubles[1]);
    for (int i = 0; i < 2; i++) {
        double value = fma(turn.doubles[i] * radius, draw->deviation, draw->mean);
        turn.doubles[i] = draw->distribution == DRAW_LOG_NORMAL
                              ? (draw->is_on_host ? exp : gpu_exp)(value)
                              : value;
    }
    return turn;
}

static float uniform_float(guint32 bits)
{
    return (float)bits * 0x1p-32f + 0x1p-33f;
}

static double uniform_double(const guint32 *bits)
{
    return (double)(bits[0] ^ (guint64)bits[1] << 21) * 0x1p-53 + 0x1p-54;
}

static const float two_pi = 6.2831855f;

static guint count_words(const Draw *draw)
{
    return (draw->is_wide ? 2 : 1) * (is_normal(draw) ? 2 : 1);
}

static Turn turn_from_words(const Draw *draw, const guint32 *words)
{
    if (draw->distribution == DRAW_BITS)
        return (Turn){.bits = {words[0]}};
    if (!is_normal(draw))
        return draw->is_wide ? (Turn){.doubles = {uniform_double(words)}}
                             : (Turn){.floats = {uniform_float(words[0])}};
    if (draw->is_wide)
        return normal_doubles(draw, uniform_double(words), uniform_double(words + 2));
    return normal_floats(draw, uniform_float(words[0]),
                         fmaf((float)words[1], 0x1p-32f * two_pi, 0x1p-33f * two_pi));
}

static Turn turn_of_xorwow(const Draw *draw, Xorwow *lane)
{
    guint32 words[4] = {0};
    for (guint i = 0; i < count_words(draw); i++)
        words[i] = xorwow_next(lane);
    return turn_from_words(draw, words);
}

static Turn turn_of_mrg(const Draw *draw, Mrg *lane)
{
    static const double to_unit = 2.3283065498378288e-10, to_bits = 1.000000048662;
    double number = mrg_next(lane), first = number * to_unit;
    if (draw->distribution == DRAW_BITS)
        return (Turn){.bits = {(guint32)(number * to_bits)}};
    if (!is_normal(draw))
        return draw->is_wide ? (Turn){.doubles = {first}} : (Turn){.floats = {(float)first}};
    double second = mrg_next(lane) * to_unit;
    return draw->is_wide ? normal_doubles(draw, first, second)
                         : normal_floats(draw, (float)first, (float)second * two_pi);
}

/* Four doubles take two blocks of words, of which the lane's next turn uses the second again. */
static void draw_from_philox(const Engine *engine, guint64 position, const Draw *draw, char *out)
{
    gsize size = draw->is_wide ? 8 : 4;
    guint per_turn = is_normal(draw) ? 2 : 1;
    guint32 words[8] = {0};
    Turn turn = {0};
    for (gsize i = 0; i < draw->count; i++) {
        guint64 group = (position + i) / 4;
        guint within = (position + i) % 4;
        for (int block = 0; (i == 0 || within == 0) && block <= draw->is_wide; block++)
            philox_block(engine->seed, group % PHILOX_LANES, group / PHILOX_LANES + block,
                         &words[4 * block]);
        if (i == 0 || within % per_turn == 0)
            turn = turn_from_words(draw, &words[within / per_turn * count_words(draw)]);
        memcpy(out + i * size, (char *)&turn + within % per_turn * size, size);
    }
}

static void start_lanes(Engine *engine)
{
    guint64 rounds = engine->start / engine->n_lanes;
    if (engine->kind == ENGINE_XORWOW)
        engine->xorwow = xorwow_start(engine->seed, rounds, engine->n_lanes);
    else
        engine->mrg = mrg_start(engine->seed, rounds, engine->n_lanes);
    for (guint lane = 0; lane < engine->start % engine->n_lanes; lane++) {
        if (engine->kind == ENGINE_XORWOW)
            xorwow_next(&engine->xorwow[lane]);
        else
            mrg_next(&engine->mrg[lane]);
    }
}

void engine_draw(Engine *engine, guint64 position, const Draw *draw, void *out)
{
    if (engine->kind == ENGINE_PHILOX) {
        draw_from_philox(engine, position, draw, out);
        return;
    }
    if (engine->xorwow == NULL && engine->mrg == NULL)
        start_lanes(engine);
    gsize size = (gsize)(draw->is_wide ? 8 : 4) * (is_normal(draw) ? 2 : 1);
    guint lane = position % engine->n_lanes;
    for (guint64 i = 0, n_turns = engine_distance(engine->kind, draw); i < n_turns; i++) {
        Turn turn = engine->kind == ENGINE_XORWOW ? turn_of_xorwow(draw, &engine->xorwow[lane])
                                                  : turn_of_mrg(draw, &engine->mrg[lane]);
        memcpy((char *)out + i * size, &turn, size);
        lane = lane + 1 == engine->n_lanes ? 0 : lane + 1;
    }
}
