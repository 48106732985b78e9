#include "workspace/core/settings.h"

#include <math.h>

#include "base/suggest.h"
#include "lang/parser.h"

struct Settings {
    LaunchOptions options;
    gboolean large_shared;
    Dim3 cluster;
    gboolean has_tolerance;
    Tolerance tolerance;
    GpuModel *model; /* NULL until it is chosen or needed */
    gboolean has_model_file;
};

Settings *settings_new(void)
{
    Settings *settings = g_new0(Settings, 1);
    settings->options.checks = TRUE;
    return settings;
}

void settings_free(Settings *settings)
{
    g_clear_pointer(&settings->model, gpu_model_free);
    g_free(settings);
}

LaunchOptions settings_launch_options(const Workspace *workspace)
{
    return workspace->settings->options;
}

gboolean settings_large_shared(const Workspace *workspace)
{
    return workspace->settings->large_shared;
}

Dim3 settings_cluster(const Workspace *workspace)
{
    return workspace->settings->cluster;
}

const GpuModel *settings_model(Workspace *workspace, GError **error)
{
    if (workspace->settings->model == NULL)
        workspace->settings->model = gpu_model_open(NULL, error);
    return workspace->settings->model;
}

gboolean settings_has_tolerance(const Workspace *workspace)
{
    return workspace->settings->has_tolerance;
}

Tolerance settings_tolerance(const Workspace *workspace)
{
    return workspace->settings->tolerance;
}

static gboolean read_count(const Scope *scope, Scanner *scanner, const char *what, guint64 *count,
                           GError **error)
{
    gint64 value = 0;
    if (!scanner_accept(scanner, "default")) {
        g_autoptr(Expr) expr = parse_expression(scanner, error);
        if (expr == NULL || !evaluate_integer(scope, expr, what, 0, G_MAXINT64, &value, error))
            return FALSE;
    }
    if (!parse_end(scanner, error))
        return FALSE;
    *count = (guint64)value;
    return TRUE;
}

static gboolean read_amount(const Scope *scope, Scanner *scanner, const char *what, double *amount,
                            GError **error)
{
    g_autoptr(Expr) expr = parse_expression(scanner, error);
    Scalar value;
    if (expr == NULL || !evaluate(scope, expr, &value, error))
        return FALSE;
    *amount = scalar_to_double(value);
    return (*amount >= 0 && isfinite(*amount)) ||
           fail_at(error, ERROR_INPUT, expr->place, "%s must be a finite number, 0 or more", what);
}

static gboolean read_switch(Scanner *scanner, gboolean usual, gboolean *value, GError **error)
{
    if (!scanner_at_any(scanner, "on off default"))
        return parse_fail(scanner, "`on` or `off`", error);
    gboolean on = scanner_at(scanner, "default") ? usual : scanner_at(scanner, "on");
    scanner_advance(scanner);
    if (!parse_end(scanner, error))
        return FALSE;
    *value = on;
    return TRUE;
}

static gboolean set_checks(Workspace *workspace, Scanner *scanner, GError **error)
{
    return read_switch(scanner, TRUE, &workspace->settings->options.checks, error);
}

static gboolean set_large_shared(Workspace *workspace, Scanner *scanner, GError **error)
{
    return read_switch(scanner, FALSE, &workspace->settings->large_shared, error);
}

static gboolean set_cluster(Workspace *workspace, Scanner *scanner, GError **error)
{
    Dim3 size = {0};
    if (!scanner_accept(scanner, "off") && !scanner_accept(scanner, "default")) {
        g_autoptr(Expr) expr = parse_expression(scanner, error);
        if (expr == NULL || !evaluate_dim3(workspace->scope, expr, &size, error))
            return FALSE;
        if (dim3_volume(size) == 0 || dim3_volume(size) > MAX_CLUSTER_BLOCKS)
            return fail_at(error, ERROR_INPUT, expr->place, "a cluster has from 1 to %d blocks",
                           MAX_CLUSTER_BLOCKS);
    }
    if (!parse_end(scanner, error))
        return FALSE;
    workspace->settings->cluster = size;
    return TRUE;
}

static gboolean set_tolerance(Workspace *workspace, Scanner *scanner, GError **error)
{
    Tolerance tolerance = {0, 0};
    gboolean given = !scanner_accept(scanner, "default");
    if (given && !read_amount(workspace->scope, scanner, "a tolerance", &tolerance.relative, error))
        return FALSE;
    if (given && scanner_accept(scanner, ",") &&
        !read_amount(workspace->scope, scanner, "a tolerance", &tolerance.absolute, error))
        return FALSE;
    if (!parse_end(scanner, error))
        return FALSE;
    workspace->settings->has_tolerance = given;
    workspace->settings->tolerance = tolerance;
    return TRUE;
}

static gboolean set_timeout(Workspace *workspace, Scanner *scanner, GError **error)
{
    double seconds = 0;
    if ((!scanner_accept(scanner, "default") &&
         !read_amount(workspace->scope, scanner, "the time-out", &seconds, error)) ||
        !parse_end(scanner, error))
        return FALSE;
    workspace->settings->options.timeout = MIN(seconds, 1e6);
    return TRUE;
}

static gboolean set_schedule(Workspace *workspace, Scanner *scanner, GError **error)
{
    return read_count(workspace->scope, scanner, "the schedule",
                      &workspace->settings->options.schedule, error);
}

static gboolean set_budget(Workspace *workspace, Scanner *scanner, GError **error)
{
    return read_count(workspace->scope, scanner, "the budget", &workspace->settings->options.budget,
                      error);
}

static gboolean set_seed(Workspace *workspace, Scanner *scanner, GError **error)
{
    return read_count(workspace->scope, scanner, "the seed", &workspace->scope->seed, error);
}

gboolean workspace_choose_model(Workspace *workspace, const char *name, const char *path,
                                gboolean is_file, GError **error)
{
    GpuModel *model = is_file ? gpu_model_read(path, name, error)
                              : gpu_model_open(g_str_equal(name, "default") ? NULL : name, error);
    if (model == NULL)
        return FALSE;
    g_clear_pointer(&workspace->settings->model, gpu_model_free);
    workspace->settings->model = model;
    workspace->settings->has_model_file = is_file;
    return TRUE;
}

static gboolean set_model(Workspace *workspace, Scanner *scanner, const char *folder,
                          GError **error)
{
    gboolean is_file = scanner->token.kind == LEX_STRING;
    g_autofree char *name = parse_word(scanner, "the name of a model, or its \"FILE\"", error);
    if (name == NULL || !parse_end(scanner, error))
        return FALSE;
    g_autofree char *path = resolve_path(folder, name);
    return workspace_choose_model(workspace, name, path, is_file, error);
}

static const struct {
    const char *name;
    gboolean (*set)(Workspace *workspace, Scanner *scanner, GError **error);
} setters[] = {{"checks", set_checks},
               {"tolerance", set_tolerance},
               {"schedule", set_schedule},
               {"budget", set_budget},
               {"timeout", set_timeout},
               {"seed", set_seed},
               {"large_shared", set_large_shared},
               {"cluster", set_cluster}};

static void show_settings(Workspace *workspace)
{
    const Settings *chosen = workspace->settings;
    g_autofree char *tolerance =
        chosen->has_tolerance
            ? g_strdup_printf("%g, %g", chosen->tolerance.relative, chosen->tolerance.absolute)
            : g_strdup("default");
    g_autofree char *budget = chosen->options.budget > 0
                                  ? g_strdup_printf("%" G_GUINT64_FORMAT, chosen->options.budget)
                                  : g_strdup("default");
    g_autofree char *timeout = chosen->options.timeout > 0
                                   ? g_strdup_printf("%g", chosen->options.timeout)
                                   : g_strdup("default");
    g_autofree char *cluster = dim3_is_zero(chosen->cluster)
                                   ? g_strdup("off")
                                   : g_strdup_printf("dim3(%u, %u, %u)", chosen->cluster.x,
                                                     chosen->cluster.y, chosen->cluster.z);
    const GpuModel *model = settings_model(workspace, NULL);
    const char *quote = chosen->has_model_file ? "\"" : "";
    sink_note(workspace->sink,
              "set checks %s\nset tolerance %s\nset schedule %" G_GUINT64_FORMAT
              "\nset budget %s\nset timeout %s\nset seed %" G_GUINT64_FORMAT
              "\nset model %s%s%s\nset large_shared %s\nset cluster %s",
              chosen->options.checks ? "on" : "off", tolerance, chosen->options.schedule, budget,
              timeout, workspace->scope->seed, quote, model != NULL ? model->name : "default",
              quote, chosen->large_shared ? "on" : "off", cluster);
}

COMMAND(set)
{
    Workspace *workspace = data;
    Scanner scanner = scan_arguments(call);
    if (scanner.token.kind == LEX_END) {
        show_settings(workspace);
        return TRUE;
    }
    if (scanner_accept(&scanner, "model"))
        return set_model(workspace, &scanner, call->folder, error);
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, "model");
    for (gsize i = 0; i < G_N_ELEMENTS(setters); i++) {
        if (scanner_accept(&scanner, setters[i].name))
            return setters[i].set(workspace, &scanner, error);
        g_ptr_array_add(names, (gpointer)setters[i].name);
    }
    g_autofree char *word = scanner_text(&scanner), *hint = suggest(word, names);
    return fail_at(error, ERROR_INPUT, call->place, "there is no setting `%s`%s", word,
                   *hint != '\0' ? hint : "; `set` alone lists them");
}
