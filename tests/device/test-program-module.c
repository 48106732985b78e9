/* A module that comes from PTX, as a whole program's does. */
#include "device/program-module.h"

#include <string.h>

#include "../support/scratch-files.h"

/* The optimiser joins the two stores. */
static const char kernel_text[] =
    "__global__ void bump(int *a) { a[threadIdx.x] += 2; a[threadIdx.x] -= 1; }\n";

typedef struct {
    Device *device;
    DeviceModule *module;
    Build *optimised;
    guint n_requests;
    Array *values, *parameters;
    Launch launch;
} Fixture;

static const Build *find_optimised(void *data, const KernelSignature *kernel G_GNUC_UNUSED,
                                   BuildKind kind G_GNUC_UNUSED)
{
    Fixture *fixture = data;
    fixture->n_requests++;
    return fixture->optimised;
}

static void set_up(Fixture *fixture, gconstpointer unused G_GNUC_UNUSED)
{
    CudaSource *source = cuda_source_read("bump.cu", kernel_text, NULL, NULL, NULL);
    g_autoptr(Build) debug = build_make(source, &(BuildTarget){BUILD_DEBUG}, NULL);
    fixture->optimised = build_make(source, &(BuildTarget){BUILD_GPU, 90}, NULL);
    cuda_source_free(source);
    const KernelSignature *kernel = ptx_module_kernels(debug->module)->pdata[0];
    fixture->device = device_open(BACKEND_SIM, NULL, 1, NULL);
    fixture->module = device_module_from_ptx(fixture->device, g_steal_pointer(&debug->module),
                                             find_optimised, fixture);
    fixture->values = array_new("a", ELEMENT_INT, 1, &(gsize){32}, NULL);
    fixture->parameters = array_new("arguments", ELEMENT_UCHAR, 1, &kernel->parameter_bytes, NULL);
    memcpy(fixture->parameters->data, &fixture->values->address, sizeof(guint64));
    fixture->launch =
        (Launch){kernel->symbol, {1, 1, 1}, {32, 1, 1}, 0, fixture->parameters, g_ptr_array_new()};
    g_ptr_array_add(fixture->launch.arrays, fixture->values);
}

static void tear_down(Fixture *fixture, gconstpointer unused G_GNUC_UNUSED)
{
    device_module_unref(fixture->module);
    device_free(fixture->device);
    g_clear_pointer(&fixture->optimised, build_free);
    g_ptr_array_unref(fixture->launch.arrays);
    array_unref(fixture->values);
    array_unref(fixture->parameters);
}

static int first_value(const Array *array)
{
    int value;
    memcpy(&value, array->data, sizeof value);
    return value;
}

static LaunchResult *launch_with_profile(Fixture *fixture)
{
    LaunchResult *result = device_launch(fixture->device, fixture->module, &fixture->launch,
                                         &(LaunchOptions){.checks = TRUE, .profile = TRUE}, NULL);
    g_assert_nonnull(result);
    return result;
}

static void test_profile(Fixture *fixture, gconstpointer unused G_GNUC_UNUSED)
{
    const guint8 *data = fixture->values->data;
    g_autoptr(LaunchResult) result = launch_with_profile(fixture);
    g_assert_cmpint(first_value(fixture->values), ==, 1);
    g_assert_cmpuint(result->profile->totals[COUNTER_GLOBAL_STORE_REQUESTS], ==, 2);
    g_assert_true(fixture->values->data == data);
    g_assert_cmpuint(fixture->n_requests, ==, 0);
}

static void test_rewind(Fixture *fixture, gconstpointer unused G_GNUC_UNUSED)
{
    g_autoptr(LaunchResult) result = launch_with_profile(fixture);
    const Change *change = launch_result_find_change(result, fixture->values);
    launch_result_rewind(result);
    g_assert_null(change->before);
    g_assert_cmpint(first_value(fixture->values), ==, 0);
    g_assert_cmpint(first_value(change->after), ==, 1);
    launch_result_redo(result);
    g_assert_null(change->after);
    g_assert_cmpint(first_value(fixture->values), ==, 1);
    g_assert_cmpint(first_value(change->before), ==, 0);
}

static void test_probe(Fixture *fixture, gconstpointer unused G_GNUC_UNUSED)
{
    g_autoptr(LaunchResult) debug = launch_with_profile(fixture);
    Probe probe = {.optimised = TRUE, .profile = TRUE};
    g_autoptr(GError) error = NULL;
    g_autoptr(LaunchResult) optimised = device_replay(
        fixture->device, fixture->module, &fixture->launch, &(LaunchOptions){0}, &probe, &error);
    g_assert_no_error(error);
    g_assert_cmpint(first_value(fixture->values), ==, 2);
    g_assert_cmpuint(debug->profile->totals[COUNTER_GLOBAL_STORE_REQUESTS], ==, 2);
    g_assert_cmpuint(optimised->profile->totals[COUNTER_GLOBAL_STORE_REQUESTS], ==, 1);
}

static void test_no_optimised_build(Fixture *fixture, gconstpointer unused G_GNUC_UNUSED)
{
    g_clear_pointer(&fixture->optimised, build_free);
    g_autoptr(GError) error = NULL;
    g_assert_null(device_replay(fixture->device, fixture->module, &fixture->launch,
                                &(LaunchOptions){0}, &(Probe){.optimised = TRUE}, &error));
    g_assert_error(error, CUDALEARN_ERROR, ERROR_UNSUPPORTED);
    g_assert_cmpint(first_value(fixture->values), ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add("/program-module/profile", Fixture, NULL, set_up, test_profile, tear_down);
    g_test_add("/program-module/rewind", Fixture, NULL, set_up, test_rewind, tear_down);
    g_test_add("/program-module/probe", Fixture, NULL, set_up, test_probe, tear_down);
    g_test_add("/program-module/no-optimised-build", Fixture, NULL, set_up, test_no_optimised_build,
               tear_down);
    return run_tests_in_scratch();
}
