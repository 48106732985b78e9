/* A step of XORWOW or MRG32k3a is a linear map, so a long jump is a power of its matrix. */
#include "runtime/libraries/rand-sequences.h"

#include <string.h>

enum { XORWOW_INCREMENT = 362437, XORWOW_BITS = 160, XORWOW_SUBSEQUENCE_LOG = 67 };

guint32 xorwow_next(Xorwow *state)
{
    guint32 *v = state->v, t = v[0] ^ v[0] >> 2;
    *state = (Xorwow){{v[1], v[2], v[3], v[4], v[4] ^ v[4] << 4 ^ t ^ t << 1},
                      state->counter + XORWOW_INCREMENT};
    return v[4] + state->counter;
}

/* What becomes of each bit of `v`. */
typedef struct {
    Xorwow of_bit[XORWOW_BITS];
} XorwowJump;

static Xorwow xorwow_jump(const XorwowJump *jump, Xorwow from)
{
    Xorwow to = {.counter = from.counter};
    for (int word = 0; word < 5; word++)
        for (guint32 bits = from.v[word]; bits != 0; bits &= bits - 1)
            for (int k = 0; k < 5; k++)
                to.v[k] ^= jump->of_bit[32 * word + __builtin_ctz(bits)].v[k];
    return to;
}

Xorwow *xorwow_start(guint64 seed, guint64 steps, guint count)
{
    guint32 low = ((guint32)seed ^ 0xaad26b49) * 1099087573u;
    guint32 high = ((guint32)(seed >> 32) ^ 0xf7dcefdd) * 2591861531u;
    Xorwow *lanes = g_new(Xorwow, count);
    lanes[0] = (Xorwow){
        {123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low},
        6615241 + high + low + XORWOW_INCREMENT * (guint32)steps};
    XorwowJump jump = {0};
    for (int bit = 0; bit < XORWOW_BITS; bit++) {
        jump.of_bit[bit].v[bit / 32] = 1u << bit % 32;
        xorwow_next(&jump.of_bit[bit]);
    }
    for (int power = 0; power < XORWOW_SUBSEQUENCE_LOG; power++, steps >>= 1) {
        if (steps & 1)
            lanes[0] = xorwow_jump(&jump, lanes[0]);
        XorwowJump half = jump;
        for (int bit = 0; bit < XORWOW_BITS; bit++)
            jump.of_bit[bit] = xorwow_jump(&half, half.of_bit[bit]);
    }
    for (guint i = 1; i < count; i++)
        lanes[i] = xorwow_jump(&jump, lanes[i - 1]);
    return lanes;
}

enum { MRG_SUBSEQUENCE_LOG = 76 };
#define MRG_FIRST 4294967087u
#define MRG_SECOND 4294944443u
static const guint64 moduli[] = {MRG_FIRST, MRG_SECOND};

guint32 mrg_next(Mrg *state)
{
    guint32 *a = state->parts[0], *b = state->parts[1];
    guint32 first = (1403580ull * a[1] + 810728ull * (MRG_FIRST - a[0])) % MRG_FIRST;
    guint32 second = (527612ull * b[2] + 1370589ull * (MRG_SECOND - b[0])) % MRG_SECOND;
    *state = (Mrg){{{a[1], a[2], first}, {b[1], b[2], second}}};
    return first > second ? first - second : first - second + MRG_FIRST;
}

/* `jump` says what becomes of each of the three numbers of both parts. */
static Mrg mrg_jump(const Mrg *jump, Mrg from)
{
    Mrg to = {0};
    for (int part = 0; part < 2; part++)
        for (int i = 0; i < 3; i++)
            for (int k = 0; k < 3; k++)
                to.parts[part][k] =
                    (to.parts[part][k] + (guint64)from.parts[part][i] * jump[i].parts[part][k]) %
                    moduli[part];
    return to;
}

Mrg *mrg_start(guint64 seed, guint64 steps, guint count)
{
    guint64 halves[] = {(guint32)seed ^ 0x55555555u, (guint32)(seed >> 32) ^ 0xaaaaaaaau};
    Mrg *lanes = g_new(Mrg, count), jump[3] = {0};
    for (int i = 0; i < 3; i++) {
        for (int part = 0; part < 2; part++) {
            lanes[0].parts[part][i] =
                12345 * (seed != 0 ? halves[(i + part) % 2] : 1) % moduli[part];
            jump[i].parts[part][i] = 1;
        }
        mrg_next(&jump[i]);
    }
    for (int power = 0; power < MRG_SUBSEQUENCE_LOG; power++, steps >>= 1) {
        if (steps & 1)
            lanes[0] = mrg_jump(jump, lanes[0]);
        Mrg half[] = {jump[0], jump[1], jump[2]};
        for (int i = 0; i < 3; i++)
            jump[i] = mrg_jump(half, half[i]);
    }
    for (guint i = 1; i < count; i++)
        lanes[i] = mrg_jump(jump, lanes[i - 1]);
    return lanes;
}

void philox_block(guint64 seed, guint64 subsequence, guint64 index, guint32 words[4])
{
    guint32 key[] = {(guint32)seed, (guint32)(seed >> 32)};
    guint32 c[] = {(guint32)index, (guint32)(index >> 32), (guint32)subsequence,
                   (guint32)(subsequence >> 32)};
    for (int round = 0; round < 10; round++, key[0] += 0x9e3779b9, key[1] += 0xbb67ae85) {
        guint64 a = 0xd2511f53ull * c[0], b = 0xcd9e8d57ull * c[2];
        c[0] = (guint32)(b >> 32) ^ c[1] ^ key[0];
        c[1] = (guint32)b;
        c[2] = (guint32)(a >> 32) ^ c[3] ^ key[1];
        c[3] = (guint32)a;
    }
    memcpy(words, c, sizeof c);
}
