/* A step of XORWOW is a linear map T on 160 bits. Let p be its characteristic polynomial, so that
 * p(T) = 0. Then n steps are r(T), where r is the remainder of x^n by p. To apply r(T), take 160
 * steps and add up the states at which r has a term. A table has r for each digit of n. */
#include "exec/curand-header.h"

#include "runtime/message.h"

enum { WORDS = 5, DIGIT_BITS = 10, DIGITS = 3, SUBSEQUENCE_LOG = 67 };

/* Over the bits 0 and 1, with the lowest power first. */
typedef struct {
    guint32 words[WORDS];
} Polynomial;

/* Less its x^160. */
static const Polynomial characteristic = {{0x60001, 0x8610030, 0x62121, 0xf3c0035, 0xf0e}};

static Polynomial multiply(Polynomial a, Polynomial b)
{
    Polynomial product = {0};
    for (int bit = 32 * WORDS; bit-- > 0;) {
        guint32 overflows = -(product.words[WORDS - 1] >> 31);
        guint32 has_term = -(b.words[bit / 32] >> bit % 32 & 1);
        for (int i = WORDS; i-- > 0;)
            product.words[i] = (product.words[i] << 1 | (i > 0 ? product.words[i - 1] >> 31 : 0)) ^
                               (characteristic.words[i] & overflows) ^ (a.words[i] & has_term);
    }
    return product;
}

static void append_table(GString *text, const char *name, Polynomial unit)
{
    g_string_append_printf(text, "static __device__ const unsigned %s[] = {\n", name);
    for (int digit = 0; digit < DIGITS; digit++) {
        Polynomial power = {{1}};
        for (int value = 0; value < 1 << DIGIT_BITS; value++, power = multiply(power, unit)) {
            const guint32 *w = power.words;
            g_string_append_printf(text, "%uu,%uu,%uu,%uu,%uu,\n", w[0], w[1], w[2], w[3], w[4]);
        }
        unit = power;
    }
    g_string_append(text, "};\n");
}

/* The last part of a distance, which the tables do not cover, goes to NVIDIA's own template. A
 * program that defines QUALIFIERS, to use the generators on the host, gets only NVIDIA's header. */
/* clang-format off */
const char curand_header_code[] =
    "struct curandStateXORWOW;\n"
    "#define CUDALEARN_DECLARE(skip) \\\n"
    "    template <typename T, int N> static __forceinline__ __device__ \\\n"
    "    void skip(unsigned long long, T *); \\\n"
    "    template <> __forceinline__ __device__ \\\n"
    "    void skip<curandStateXORWOW, 5>(unsigned long long, curandStateXORWOW *);\n"
    "CUDALEARN_DECLARE(_skipahead_inplace)\n"
    "CUDALEARN_DECLARE(_skipahead_sequence_inplace)\n"
    "#include_next <" CURAND_HEADER ">\n"
    "#define CUDALEARN_STEP(bit, a, b, c, d, e) \\\n"
    "    m = (int)(terms << (31 - (bit))) >> 31; \\\n"
    "    r0 ^= a & m; r1 ^= b & m; r2 ^= c & m; r3 ^= d & m; r4 ^= e & m; \\\n"
    "    a ^= a >> 2; a ^= a << 1 ^ e ^ e << 4;\n"
    "#define CUDALEARN_FIVE(bit) CUDALEARN_STEP(bit, a, b, c, d, e) \\\n"
    "    CUDALEARN_STEP(bit + 1, b, c, d, e, a) CUDALEARN_STEP(bit + 2, c, d, e, a, b) \\\n"
    "    CUDALEARN_STEP(bit + 3, d, e, a, b, c) CUDALEARN_STEP(bit + 4, e, a, b, c, d)\n"
    "static __forceinline__ __device__\n"
    "void cudalearn_jump(unsigned long long n, const unsigned *table, unsigned *v)\n"
    "{\n"
    "    for (int digit = 0; digit < CUDALEARN_DIGITS; digit++, n >>= CUDALEARN_BITS) {\n"
    "        unsigned value = n % (1 << CUDALEARN_BITS), terms, m;\n"
    "        if (value == 0)\n"
    "            continue;\n"
    "        unsigned a = v[0], b = v[1], c = v[2], d = v[3], e = v[4];\n"
    "        unsigned r0 = 0, r1 = 0, r2 = 0, r3 = 0, r4 = 0;\n"
    "        for (int word = 0; word < 5; word++) {\n"
    "            terms = table[((digit << CUDALEARN_BITS) + value) * 5 + word];\n"
    "            CUDALEARN_FIVE(0) CUDALEARN_FIVE(5) CUDALEARN_FIVE(10)\n"
    "            CUDALEARN_FIVE(15) CUDALEARN_FIVE(20) CUDALEARN_FIVE(25)\n"
    "            CUDALEARN_STEP(30, a, b, c, d, e) CUDALEARN_STEP(31, b, c, d, e, a)\n"
    "            m = a; terms = b; a = c; b = d; c = e; d = m; e = terms;\n"
    "        }\n"
    "        v[0] = r0; v[1] = r1; v[2] = r2; v[3] = r3; v[4] = r4;\n"
    "    }\n"
    "}\n"
    "struct cudalearn_xorwow { unsigned d, *v; };\n"
    "#define CUDALEARN_DEFINE(skip, table, increment) \\\n"
    "    template <> __forceinline__ __device__ \\\n"
    "    void skip<curandStateXORWOW, 5>(unsigned long long n, curandStateXORWOW *state) \\\n"
    "    { \\\n"
    "        cudalearn_xorwow same = {0, state->v}; \\\n"
    "        cudalearn_jump(n, table, state->v); \\\n"
    "        skip<cudalearn_xorwow, 5>(n & ~0ull << CUDALEARN_DIGITS * CUDALEARN_BITS, &same); \\\n"
    "        increment; \\\n"
    "    }\n"
    "CUDALEARN_DEFINE(_skipahead_inplace, cudalearn_steps, state->d += 362437 * (unsigned)n)\n"
    "CUDALEARN_DEFINE(_skipahead_sequence_inplace, " CURAND_TABLE ", )\n"
    "#else\n"
    "#include_next <" CURAND_HEADER ">\n"
    "#endif\n";
/* clang-format on */

char *curand_header_text(void)
{
    GString *text = g_string_new(NULL);
    g_string_printf(
        text,
        "#pragma GCC system_header\n"
        "#if defined(__CUDACC__) && !defined(CURAND_KERNEL_H_) && !defined(QUALIFIERS)\n"
        "#define CUDALEARN_DIGITS %d\n#define CUDALEARN_BITS %d\n",
        DIGITS, DIGIT_BITS);
    Polynomial unit = {{2}};
    append_table(text, "cudalearn_steps", unit);
    for (int i = 0; i < SUBSEQUENCE_LOG; i++)
        unit = multiply(unit, unit);
    append_table(text, CURAND_TABLE, unit);
    return g_string_free(g_string_append(text, curand_header_code), FALSE);
}
