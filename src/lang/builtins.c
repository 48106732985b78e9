#include "lang/builtins.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Each row: the operator, the operands' type and its C name, the result's, and the result. */
#define COMPARISONS(X, E, T)                     \
    X(LESS, E, T, gint32, a < b)                 \
    X(AT_MOST, E, T, gint32, a <= b)             \
    X(GREATER, E, T, gint32, a > b)              \
    X(AT_LEAST, E, T, gint32, a >= b)            \
    X(EQUAL, E, T, gint32, a == b)               \
    X(UNEQUAL, E, T, gint32, a != b)             \
    X(MINIMUM, E, T, T, a < b || b != b ? a : b) \
    X(MAXIMUM, E, T, T, a > b || b != b ? a : b)

#define REALS(X, E, T)              \
    COMPARISONS(X, E, T)            \
    X(ADD, E, T, T, a + b)          \
    X(SUBTRACT, E, T, T, a - b)     \
    X(MULTIPLY, E, T, T, (a) * (b)) \
    X(DIVIDE, E, T, T, a / b)       \
    X(ABSOLUTE, E, T, T, fabs(a))

/* The one signed quotient that overflows wraps to the dividend. */
#define DIVISOR(T, least) (b == 0 || ((least) < 0 && a == (least) && b == (T)-1) ? 1 : b)

/* A double is precise enough for a 32-bit quotient, and processors have vector instructions that
 * divide doubles. */
#define INTEGERS(X, E, T, U, least, Quotient)                                            \
    COMPARISONS(X, E, T)                                                                 \
    X(ADD, E, T, T, (U)a + (U)b)                                                         \
    X(SUBTRACT, E, T, T, (U)a - (U)b)                                                    \
    X(MULTIPLY, E, T, T, (U)a *(U)b)                                                     \
    X(DIVIDE, E, T, T, (Quotient)a / DIVISOR(T, least))                                  \
    X(REMAINDER, E, T, T, a - (T)((Quotient)a / DIVISOR(T, least)) * DIVISOR(T, least))  \
    X(SHIFT_LEFT, E, T, T, (U)b < 8 * sizeof a ? (U)a << b : 0)                          \
    X(SHIFT_RIGHT, E, T, T, (U)b < 8 * sizeof a ? a >> b : a >> (8 * sizeof a - 1) >> 1) \
    X(BIT_AND, E, T, T, (a) & (b))                                                       \
    X(BIT_XOR, E, T, T, a ^ b)                                                           \
    X(BIT_OR, E, T, T, a | b)                                                            \
    X(ABSOLUTE, E, T, T, a > 0 || (least) == 0 ? (U)a : 0 - (U)a)

#define LOOPS(X)                                            \
    INTEGERS(X, INT, gint32, guint32, G_MININT32, double)   \
    INTEGERS(X, UINT, guint32, guint32, 0, double)          \
    INTEGERS(X, LLONG, gint64, guint64, G_MININT64, gint64) \
    INTEGERS(X, ULLONG, guint64, guint64, 0, guint64)       \
    REALS(X, FLOAT, float)                                  \
    REALS(X, DOUBLE, double)

#define X(op, E, T, Result, value)                                               \
    static void op##_##E(void *restrict out, const void *restrict left,          \
                         const void *restrict right)                             \
    {                                                                            \
        for (int k = 0; k < CHUNK; k++) {                                        \
            G_GNUC_UNUSED T a = ((const T *)left)[k], b = ((const T *)right)[k]; \
            ((Result *)out)[k] = (Result)(value);                                \
        }                                                                        \
    }
LOOPS(X) /* NOLINT: one body serves all types, so parts of it have no effect for some */
#undef X

Loop loop_for(Operator op, ElementType type)
{
    static const Loop loops[OPERATOR_COUNT][ELEMENT_TYPE_COUNT] = {
#define X(op, E, ...) [OPERATOR_##op][ELEMENT_##E] = op##_##E,
        LOOPS(X)
#undef X
    };
    return loops[op][type];
}

static double reciprocal_root(double x)
{
    return 1 / sqrt(x);
}

#define OF_ONE(name)      \
    {                     \
#name, name, NULL \
    }
#define OF_TWO(name)      \
    {                     \
#name, NULL, name \
    }

static const MathsFunction functions[] = {
    OF_ONE(sqrt),  OF_ONE(cbrt),     OF_ONE(exp),
    OF_ONE(exp2),  OF_ONE(expm1),    OF_ONE(log),
    OF_ONE(log2),  OF_ONE(log10),    OF_ONE(log1p),
    OF_ONE(sin),   OF_ONE(cos),      OF_ONE(tan),
    OF_ONE(asin),  OF_ONE(acos),     OF_ONE(atan),
    OF_ONE(sinh),  OF_ONE(cosh),     OF_ONE(tanh),
    OF_ONE(erf),   OF_ONE(fabs),     OF_ONE(floor),
    OF_ONE(ceil),  OF_ONE(round),    OF_ONE(trunc),
    OF_ONE(rint),  OF_TWO(pow),      OF_TWO(fmod),
    OF_TWO(fmin),  OF_TWO(fmax),     OF_TWO(atan2),
    OF_TWO(hypot), OF_TWO(copysign), {"rsqrt", reciprocal_root, NULL},
};

const MathsFunction *maths_function(const char *name, gboolean *single)
{
    for (gsize i = 0; i < G_N_ELEMENTS(functions); i++) {
        if (!g_str_has_prefix(name, functions[i].name))
            continue;
        const char *suffix = name + strlen(functions[i].name);
        *single = strcmp(suffix, "f") == 0;
        if (*single || *suffix == '\0')
            return &functions[i];
    }
    return NULL;
}

gboolean named_constant(const char *name, Scalar *value)
{
    static const struct {
        const char *name;
        ElementType type;
        double value;
    } constants[] = {
        {"true", ELEMENT_INT, 1},
        {"false", ELEMENT_INT, 0},
        {"INT_MIN", ELEMENT_INT, G_MININT32},
        {"INT_MAX", ELEMENT_INT, G_MAXINT32},
        {"UINT_MAX", ELEMENT_UINT, G_MAXUINT32},
        {"RAND_MAX", ELEMENT_INT, G_MAXINT32},
        {"FLT_MIN", ELEMENT_FLOAT, FLT_MIN},
        {"FLT_MAX", ELEMENT_FLOAT, FLT_MAX},
        {"FLT_EPSILON", ELEMENT_FLOAT, FLT_EPSILON},
        {"INFINITY", ELEMENT_FLOAT, INFINITY},
        {"NAN", ELEMENT_FLOAT, NAN},
        {"M_PI", ELEMENT_DOUBLE, G_PI},
        {"M_E", ELEMENT_DOUBLE, G_E},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(constants); i++) {
        if (strcmp(name, constants[i].name) == 0) {
            *value =
                scalar_convert(scalar_from(ELEMENT_DOUBLE, &constants[i].value), constants[i].type);
            return TRUE;
        }
    }
    return FALSE;
}

/* The SplitMix64 generator, whose state is only a counter. */
static guint64 split_mix(guint64 stream, guint64 position)
{
    guint64 bits = stream + (position + 1) * 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return bits ^ bits >> 31;
}

void random_bits(guint64 *out, guint64 stream, guint64 first)
{
    for (guint k = 0; k < CHUNK; k++)
        out[k] = split_mix(stream, first + k);
}

/* The last bit of log() differs between C libraries, so this sums the series for atanh. */
static double portable_log(double x)
{
    int exponent;
    double fraction = frexp(x, &exponent), z = (fraction - 1) / (fraction + 1), series = 0;
    for (int k = 33; k > 0; k -= 2)
        series = series * z * z + 1.0 / k;
    return 2 * z * series + exponent * G_LN2;
}

/* Marsaglia's polar method. Exported programs have a copy of it: see export/helpers.c. */
void random_normals(double *out, guint64 stream, guint64 first)
{
    for (guint k = 0; k < CHUNK; k++) {
        double x = 0, square = 1;
        for (guint64 seed = split_mix(stream, first + k), attempt = 0; square >= 1; attempt++) {
            guint64 bits = split_mix(seed, attempt);
            double y = ((double)(bits >> 32) + 0.5) * 0x1p-31 - 1;
            x = ((double)(guint32)bits + 0.5) * 0x1p-31 - 1;
            square = x * x + y * y;
        }
        out[k] = x * sqrt(-2 * portable_log(square) / square);
    }
}

guint64 random_stream(guint64 seed, const char *name, guint use)
{
    guint64 stream = split_mix(seed, use);
    for (; *name != '\0'; name++)
        stream = split_mix(stream, (guchar)*name);
    return stream;
}
