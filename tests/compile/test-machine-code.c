#include "compile/machine-code.h"

enum { REPEATS = 200, REUSE_A = 1 };

/* The stalls of a long run of FFMA instructions that take these operands in turn. */
static double stalls_of(const guint8 operands[2][3], guint64 reuse)
{
    guint64 text[REPEATS][2];
    for (int i = 0; i < REPEATS; i++) {
        const guint8 *registers = operands[i % 2];
        text[i][0] = 0x7223 | (guint64)registers[0] << 24 | (guint64)registers[1] << 32;
        text[i][1] = registers[2] | reuse << 58;
    }
    return machine_code_study((const guint8 *)text, sizeof text, 90).register_stalls[0];
}

static void test_register_banks(void)
{
    static const guint8 all_even[2][3] = {{0, 2, 4}, {0, 6, 8}};
    static const guint8 alternating[2][3] = {{0, 2, 4}, {0, 7, 9}};
    static const guint8 squares[2][3] = {{2, 2, 5}, {4, 4, 7}};
    g_assert_cmpfloat_with_epsilon(stalls_of(all_even, 0), 2, 0.02);
    g_assert_cmpfloat_with_epsilon(stalls_of(all_even, REUSE_A), 1, 0.02);
    g_assert_cmpfloat_with_epsilon(stalls_of(alternating, 0), 1, 0.02);
    g_assert_cmpfloat_with_epsilon(stalls_of(alternating, REUSE_A), 0, 0.02);
    g_assert_cmpfloat_with_epsilon(stalls_of(squares, 0), 0, 0.02);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/machine-code/register-banks", test_register_banks);
    return g_test_run();
}
