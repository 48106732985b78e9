#include "../support/scratch-files.h"
#include "compile/reference.h"

static const char functions[] =
    "#include <assert.h>\n#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
    "#include <string.h>\n"
    "void root(const float *in, float *out, float *same, int n) {\n" /* 6 */
    "    for (int i = 0; i < n; i++) out[i] = sqrtf(in[i]);\n"       /* 7 */
    "    printf(\"did %d\", n); }\n"
    "void shift(float *a, int by) { a[by] = 1; }\n"               /* 9 */
    "void spin(volatile float *a, int n) { while (n) a[0]++; }\n" /* 10 */
    "void divide(float *a, int n) { a[0] = (int)a[1] / n; }\n"    /* 11 */
    "void check(float *a, int n) { assert(n); }\n"                /* 12 */
    "void leave(float *a, int n) { exit(n); }\n"
    "void wipe(float *a, int n) { memset(a, 0, n); a[0] = 1; }\n" /* 14 */
    "void numbers(double *out, char c, unsigned short u, float f, double d, long long l, _Bool b,\n"
    "             int i, unsigned w) {\n"
    "    double all[] = {c, u, f, d, l, b, i, w}; memcpy(out, all, sizeof all); }\n"
    "static void hidden(void) {}\n";

static HostLibrary *load(const char *text, GError **error)
{
    write_file("dir/r.c", text);
    return host_library_load("dir/r.c", NULL, NULL, error);
}

static Array *array_of(const char *name, ElementType type, gsize count)
{
    return array_new(name, type, 1, &count, NULL);
}

#define POINTER(to)                         \
    {                                       \
        .kind = HOST_POINTER, .array = (to) \
    }
#define INTEGER(value)                          \
    {                                           \
        .kind = HOST_SIGNED, .integer = (value) \
    }
#define REAL(value)                            \
    {                                          \
        .kind = HOST_FLOATING, .real = (value) \
    }

static void test_call(gconstpointer size)
{
    gsize count = GPOINTER_TO_SIZE(size);
    g_autoptr(HostLibrary) library = load(functions, NULL);
    g_assert_cmpstr(host_library_functions(library)[0], ==, "root");
    g_autoptr(Array) in = array_of("in", ELEMENT_FLOAT, count),
                     out = array_of("out", ELEMENT_FLOAT, count),
                     same = array_of("same", ELEMENT_FLOAT, 1);
    ((float *)in->data)[count - 1] = 9;
    array_poison(out);
    HostArgument arguments[] = {POINTER(in), POINTER(out), POINTER(same),
                                INTEGER((gint64)count - 1)};
    arguments[0].offset = 1;
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) changed = host_library_call(library, "root", arguments, 4, output, &error);
    g_assert_no_error(error);
    g_assert_cmpuint(changed->len, ==, 1);
    const Array *after = changed->pdata[0];
    g_assert_cmpuint(after->address, ==, out->address);
    g_assert_cmpfloat(((float *)after->data)[count - 2], ==, 3);
    g_assert_true(array_element_defined(after, count - 2));
    g_assert_false(array_element_defined(after, count - 1));
    g_assert_false(array_element_defined(out, 0));
    g_autofree char *printed = g_strdup_printf("did %zu", count - 1);
    g_assert_cmpstr(output->str, ==, printed);
}

static void test_conversions(void)
{
    g_autoptr(HostLibrary) library = load(functions, NULL);
    g_autoptr(Array) out = array_of("out", ELEMENT_DOUBLE, 8);
    HostArgument arguments[] = {POINTER(out), INTEGER(200), INTEGER(-1),
                                REAL(0.1),    INTEGER(3),   INTEGER(-5000000000),
                                REAL(0.5),    REAL(-2.9),   INTEGER(-1)};
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GPtrArray) changed =
        host_library_call(library, "numbers", arguments, 9, output, NULL);
    const double expected[] = {-56, 65535, 0.1f, 3, -5000000000, 1, -2, 4294967295};
    g_assert_cmpmem(((Array *)changed->pdata[0])->data, out->bytes, expected, sizeof expected);
}

static void assert_call_fails(const char *function, gsize count, int number, int line,
                              const char *message)
{
    g_autoptr(HostLibrary) library = load(functions, NULL);
    g_autoptr(Array) a = count > 0 ? array_of("a", ELEMENT_FLOAT, count) : NULL;
    HostArgument arguments[] = {POINTER(a), INTEGER(number)};
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GError) error = NULL;
    g_assert_null(host_library_call(library, function, arguments, 2, output, &error));
    assert_error_at(error, line > 0 ? "dir/r.c" : NULL, line, message);
}

static void test_failures(void)
{
    assert_call_fails("shift", 10, 10, 9, "used a[10], but a has 10 elements");
    assert_call_fails("shift", 10, -1, 9, "used a[-1]");
    assert_call_fails("shift", 100001, -1, 0, "used a[-1]");
    assert_call_fails("shift", 10, 5000000, 9, "used a[5000000]");
    assert_call_fails("shift", 0, 3, 9, "null pointer");
    assert_call_fails("wipe", 10, 4000, 14, "but a has 10 elements");
    assert_call_fails("check", 10, 0, 12, "failed an assert");
    assert_call_fails("leave", 10, 4, 0, "did not return (exit status 4)");
#ifdef __x86_64__
    assert_call_fails("divide", 10, 0, 11, "divided an integer by zero");
#endif
#ifndef __SANITIZE_THREAD__ /* it holds a timer's signal back until its own code runs */
    g_setenv("CUDALEARN_REFERENCE_SECONDS", "0.2", TRUE);
    assert_call_fails("spin", 10, 1, 10, "still running after 0.2 seconds");
    g_unsetenv("CUDALEARN_REFERENCE_SECONDS");
#endif
}

static void test_misfits(void)
{
    assert_call_fails("shif", 1, 0, 0, "did you mean `shift`");
    assert_call_fails("absent", 1, 0, 0, "has no function absent");
    assert_call_fails("root", 1, 0, 0, "root takes 4 arguments, not 2");
    g_autoptr(HostLibrary) library = load(functions, NULL);
    g_autoptr(Array) whole = array_of("whole", ELEMENT_INT, 1);
    g_autoptr(GError) type = NULL, number = NULL, array = NULL;
    host_library_check_call(library, "shift", (HostArgument[]){POINTER(whole), INTEGER(0)}, 2,
                            &type);
    assert_error_at(type, NULL, 0,
                    "argument 1 of shift is `float *a`, but whole is an array of int");
    host_library_check_call(library, "shift", (HostArgument[]){INTEGER(1), INTEGER(0)}, 2, &number);
    assert_error_at(number, NULL, 0, "it was given a number");
    host_library_check_call(library, "shift", (HostArgument[]){INTEGER(0), POINTER(whole)}, 2,
                            &array);
    assert_error_at(array, NULL, 0, "`int by`, but whole is an array");
}

static void test_compile_errors(void)
{
    g_autoptr(GError) syntax = NULL, link = NULL;
    g_assert_null(load("\xef\xbb\xbfvoid f(int *a)\r\n{\r\n\ta[0] = b;\r\n}", &syntax));
    assert_error_at(syntax, "dir/r.c", 3, "'b'");
    g_assert_cmpint(error_place(syntax).column, ==, 9);
    g_assert_null(load("int absent(void);\nvoid f(int *a) { *a = absent(); }", &link));
    assert_error_at(link, "dir/r.c", 2, "undefined reference to `absent'");
}

static void test_staleness(void)
{
    write_file("dir/size.h", "#define SIZE 1\n");
    g_autoptr(HostLibrary) library = load("#include \"size.h\"\n", NULL);
    g_assert_null(host_library_functions(library)[0]);
    g_assert_false(host_library_is_stale(library));
    write_file("dir/size.h", "#define SIZE 2\n");
    g_assert_true(host_library_is_stale(library));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_data_func("/reference/small-call", GSIZE_TO_POINTER(5), test_call);
    g_test_add_data_func("/reference/large-call", GSIZE_TO_POINTER(1 << 22), test_call);
    g_test_add_func("/reference/conversions", test_conversions);
    g_test_add_func("/reference/failures", test_failures);
    g_test_add_func("/reference/misfits", test_misfits);
    g_test_add_func("/reference/compile-errors", test_compile_errors);
    g_test_add_func("/reference/staleness", test_staleness);
    return run_tests_in_scratch();
}
