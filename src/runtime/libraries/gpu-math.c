/* A GPU's special function unit divides a function's range into 64 segments, and evaluates a
 * quadratic in each. The coefficients here were fitted to an H200's answers, and gave all of them.
 */
#include "runtime/libraries/gpu-math.h"

#include <math.h>

#include <glib.h>

enum { SEGMENTS = 64, OFFSET_BITS = 17, FRACTION_BITS = 23 };

typedef struct {
    gint32 constant, linear, quadratic;
} Segment;

/* A quarter of a wave. */
static const Segment sine_segments[SEGMENTS] = {
    {0, 25737, 14},          {1646926, 25730, 48},    {3292872, 25706, 76},
    {4936828, 25668, 110},   {6577812, 25613, 137},   {8214836, 25544, 171},
    {9846906, 25459, 201},   {11473052, 25358, 229},  {13092282, 25243, 262},
    {14703632, 25112, 292},  {16306120, 24966, 322},  {17898788, 24805, 352},
    {19480670, 24629, 381},  {21050826, 24438, 410},  {22608290, 24233, 441},
    {24152140, 24013, 470},  {25681450, 23778, 497},  {27195286, 23529, 525},
    {28692734, 23266, 553},  {30172904, 22989, 581},  {31634900, 22698, 608},
    {33077832, 22394, 637},  {34500844, 22076, 664},  {35903084, 21744, 688},
    {37283680, 21400, 715},  {38641832, 21042, 738},  {39976700, 20672, 763},
    {41287492, 20290, 790},  {42573406, 19895, 812},  {43833682, 19489, 839},
    {45067552, 19070, 859},  {46274276, 18640, 881},  {47453130, 18199, 904},
    {48603396, 17747, 926},  {49724388, 17284, 946},  {50815422, 16811, 967},
    {51875848, 16328, 988},  {52905036, 15834, 1004}, {53902340, 15332, 1025},
    {54867186, 14820, 1043}, {55798976, 14299, 1059}, {56697166, 13769, 1074},
    {57561188, 13232, 1093}, {58390546, 12686, 1107}, {59184728, 12133, 1123},
    {59943264, 11572, 1136}, {60665692, 11004, 1148}, {61351576, 10430, 1162},
    {62000506, 9849, 1172},  {62612084, 9263, 1185},  {63185948, 8671, 1196},
    {63721758, 8073, 1203},  {64219180, 7471, 1213},  {64677922, 6864, 1220},
    {65097690, 6254, 1230},  {65478264, 5639, 1236},  {65819388, 5021, 1242},
    {66120864, 4400, 1247},  {66382514, 3776, 1250},  {66604174, 3151, 1258},
    {66785714, 2523, 1260},  {66927034, 1893, 1260},  {67028028, 1263, 1263},
    {67088652, 632, 1265}};

/* 2^x from 0 to 1. */
static const Segment power_segments[SEGMENTS] = {
    {33554435, 22713, 494}, {33919818, 22960, 501}, {34289182, 23210, 506}, {34662565, 23463, 511},
    {35040018, 23718, 518}, {35421577, 23977, 521}, {35807292, 24238, 527}, {36197209, 24502, 532},
    {36591372, 24768, 541}, {36989825, 25038, 546}, {37392616, 25311, 551}, {37799797, 25586, 559},
    {38211409, 25865, 564}, {38627504, 26147, 568}, {39048131, 26431, 577}, {39473337, 26719, 583},
    {39903173, 27010, 589}, {40337690, 27304, 596}, {40776937, 27602, 600}, {41220970, 27902, 609},
    {41669836, 28206, 615}, {42123592, 28513, 622}, {42582286, 28824, 627}, {43045977, 29138, 633},
    {43514717, 29455, 641}, {43988561, 29776, 647}, {44467565, 30100, 655}, {44951786, 30428, 661},
    {45441278, 30759, 670}, {45936101, 31094, 677}, {46436314, 31432, 686}, {46941971, 31775, 691},
    {47453135, 32121, 699}, {47969867, 32471, 705}, {48492225, 32824, 715}, {49020269, 33182, 721},
    {49554065, 33543, 730}, {50093674, 33908, 739}, {50639159, 34277, 748}, {51190582, 34651, 753},
    {51748011, 35028, 763}, {52311510, 35409, 773}, {52881146, 35795, 779}, {53456983, 36185, 787},
    {54039091, 36579, 796}, {54627538, 36977, 806}, {55222393, 37380, 813}, {55823725, 37787, 822},
    {56431607, 38198, 833}, {57046106, 38614, 842}, {57667297, 39035, 849}, {58295254, 39460, 858},
    {58930048, 39889, 870}, {59571754, 40324, 877}, {60220447, 40763, 887}, {60876205, 41207, 896},
    {61539104, 41655, 909}, {62209220, 42109, 917}, {62886634, 42568, 925}, {63571424, 43031, 938},
    {64263672, 43500, 946}, {64963458, 43973, 959}, {65670863, 44452, 969}, {66385972, 44936, 980}};

/* The unit leaves out each partial product that is less than 2^19. */
static gint64 truncated_square(guint64 x)
{
    guint64 sum = 0;
    for (int bit = 9; bit < OFFSET_BITS; bit++)
        sum += (x >> bit & 1) *
               (((x & ((1u << bit) - 1)) << (bit + 1) >> 19) + (1ull << 2 * bit >> 19));
    return (gint64)sum;
}

static float round_toward_zero(double value)
{
    float nearest = (float)value;
    return fabsf(nearest) > fabs(value) ? nextafterf(nearest, 0) : nearest;
}

/* A whole wave is 2^25. */
static float sine_of_phase(guint32 phase)
{
    guint32 quarter = phase >> FRACTION_BITS;
    guint32 fraction = (quarter & 1 ? ~phase : phase) & ((1u << FRACTION_BITS) - 1);
    const Segment *segment = &sine_segments[fraction >> OFFSET_BITS];
    gint64 x = fraction & ((1u << OFFSET_BITS) - 1);
    gint64 sum = ((gint64)segment->constant << 11) + segment->linear * x -
                 segment->quadratic * truncated_square((guint64)x);
    return round_toward_zero((double)sum * (quarter & 2 ? -0x1p-37 : 0x1p-37));
}

void gpu_sincosf(float angle, float *sine, float *cosine)
{
    guint32 phase = (guint32)(round_toward_zero((double)angle * 0x1.45f306p-3) * 0x1p25f);
    *sine = sine_of_phase(phase);
    *cosine = sine_of_phase(phase + (1u << FRACTION_BITS));
}

/* A polynomial for a significand from 2/3 to 4/3. */
float gpu_logf(float x)
{
    static const float terms[] = {-0x1.0aa04ep-3f, 0x1.2073ecp-3f,  -0x1.f19b98p-4f,
                                  0x1.1e52aap-3f,  -0x1.55b172p-3f, 0x1.99da16p-3f,
                                  -0x1.fffe44p-3f, 0x1.5554f0p-2f,  -0x1.000000p-1f};
    int exponent;
    float significand = frexpf(x, &exponent);
    if (significand < 0x1.555556p-1f) {
        significand *= 2;
        exponent--;
    }
    float m = significand - 1, sum = 0;
    for (gsize i = 0; i < G_N_ELEMENTS(terms); i++)
        sum = fmaf(sum, m, terms[i]);
    return fmaf((float)exponent, (float)G_LN2, fmaf(m * sum, m, m));
}

/* For an x near 0 to 1. The unit negates a fraction by inverting its bits. */
static float power_of_two(float x)
{
    enum { ROUNDING = 6114 };
    gint32 fixed = (gint32)(x * 0x1p23f);
    fixed -= fixed < 0 && fixed % (1 << FRACTION_BITS) != 0;
    const Segment *segment = &power_segments[fixed >> OFFSET_BITS & (SEGMENTS - 1)];
    gint64 offset = fixed & ((1 << OFFSET_BITS) - 1);
    gint64 sum = ((gint64)segment->constant << 13) + ROUNDING + segment->linear * offset +
                 segment->quadratic * truncated_square((guint64)offset);
    return ldexpf((float)(sum >> 15), (fixed >> FRACTION_BITS) - FRACTION_BITS);
}

float gpu_expf(float x)
{
    if (!(fabsf(x) < 87))
        return expf(x);
    float whole = (float)floor(fmaf(x, 0x1.77313ap-8f, 0.5f) * 252.0) - 126;
    return ldexpf(power_of_two(fmaf(x, 0x1.4ae0c0p-26f, fmaf(x, 0x1.715476p+0f, -whole))),
                  (int)whole);
}

/* The highest power comes first. */
#define POLYNOMIAL(x, ...) \
    evaluate(x, (const double[]){__VA_ARGS__}, G_N_ELEMENTS(((const double[]){__VA_ARGS__})))

static double evaluate(double x, const double *terms, gsize count)
{
    double sum = 0;
    for (gsize i = 0; i < count; i++)
        sum = fma(sum, x, terms[i]);
    return sum;
}

/* What G_LN2 and G_PI lose as doubles. */
static const double ln2_rest = 0x1.abc9e3b39803fp-56, pi_rest = 0x1.1a62633145c07p-53;

/* With u = 2 (m - 1) / (m + 1), the logarithm of m is u + u^3 / 12 + ... A GPU divides from
 * a rough reciprocal, so in rare cases its last bit differs from this. */
double gpu_log(double x)
{
    int exponent;
    double m = frexp(x, &exponent);
    if (m < 0x1.6a09fp-1) {
        m *= 2;
        exponent--;
    }
    double inverse = 1 / (m + 1), u = fma(m - 1, inverse, (m - 1) * inverse);
    double series = POLYNOMIAL(u * u, 0x1.1380b3ae80f1ep-20, 0x1.0ee258b7a8b04p-18,
                               0x1.3b2669f02676fp-16, 0x1.745cba9ab0956p-14, 0x1.c71c72d1b5154p-12,
                               0x1.24924923be72dp-9, 0x1.999999999a3c4p-7, 0x1.5555555555554p-4);
    double rest = fma(u * u * series, u, inverse * fma(-u, m - 1, 2 * (m - 1 - u)));
    double most = fma(exponent, G_LN2, u);
    return most + fma(exponent, ln2_rest, rest - (fma(-exponent, G_LN2, most) - u));
}

double gpu_exp(double x)
{
    if (!(fabs(x) < 708))
        return exp(x);
    double power = fma(x, 0x1.71547652b82fep+0, 0x1.8p52) - 0x1.8p52;
    double rest = fma(power, -ln2_rest, fma(power, -G_LN2, x));
    return ldexp(POLYNOMIAL(rest, 0x1.ade1569ce2bdfp-26, 0x1.28af3fca213eap-22,
                            0x1.71dee62401315p-19, 0x1.a01997c89eb71p-16, 0x1.a01a014761f65p-13,
                            0x1.6c16c1852b7afp-10, 0x1.1111111122322p-7, 0x1.55555555502a1p-5,
                            0x1.5555555555511p-3, 0x1.000000000000bp-1, 1, 1),
                 (int)power);
}

void gpu_sincospi(double x, double *sine, double *cosine)
{
    double quarters = rint(2 * x), rest = x - quarters / 2;
    double angle = fma(rest, G_PI, rest * pi_rest);
    double c = POLYNOMIAL(angle * angle, -0x1.8ff8320fd8164p-37, 0x1.1eea7c1ef8528p-29,
                          -0x1.27e4f8e06e6d9p-22, 0x1.a01a019ddbce9p-16, -0x1.6c16c16c15d47p-10,
                          0x1.5555555555551p-5, -0.5, 1);
    double s = fma(POLYNOMIAL(angle * angle, 0x1.5db65f9785ebap-33, -0x1.ae5f12cb0d246p-26,
                              0x1.71de369ace392p-19, -0x1.a01a019db62a1p-13, 0x1.1111111110818p-7,
                              -0x1.5555555555554p-3, 0),
                   angle, angle);
    double wave[] = {s, c, -s, -c};
    *sine = wave[(int)quarters % 4];
    *cosine = wave[((int)quarters + 1) % 4];
}
