#include "exec/missing-calls.h"

#include <string.h>

static const GpuLibrary libraries[] = {
    {"^(nvtx|nvToolsExt|cuda_profiler_api|cu(da)?Profiler)", "NVTX and the profiler's API",
     LIBRARY_DOES_NOTHING, "nvidia-nvtx and nvidia-cuda-profiler-api",
     "cuda-nvtx and cuda-profiler-api"},
    {"^cublas(Init|Shutdown|Alloc|Free|GetError)$", "cuBLAS's legacy API (use cublas_v2.h)"},
    {"^cublas", "cuBLAS", LIBRARY_IS_PARTIAL, "nvidia-cublas", "libcublas-dev"},
    {"^cufft", "cuFFT", LIBRARY_IS_PARTIAL, "nvidia-cufft", "libcufft-dev"},
    {"^curand", "cuRAND", LIBRARY_IS_PARTIAL, "nvidia-curand", "libcurand-dev"},
    {"^cusolver", "cuSOLVER", LIBRARY_IS_LACKING, "nvidia-cusolver", "libcusolver-dev"},
    {"^cusparse", "cuSPARSE", LIBRARY_IS_PARTIAL, "nvidia-cusparse", "libcusparse-dev"},
    {"^cudnn", "cuDNN"},
    {"^cutensor", "cuTENSOR"},
    {"^nccl", "NCCL"},
    {"^npp", "NPP"},
    {"^nvjpeg", "nvJPEG"},
    {"^nvshmem", "NVSHMEM"},
    {"^_*(nvrtc|nvJitLink|nvFatbin|nvvm|nvPTXCompiler)", "NVIDIA's compiler libraries"},
    {"^(nvml|cupti)", "NVIDIA's tools"},
    {"^(e?gl(u|ut|ew|fw|X)?[A-Z]|GL(FW|UT)?/|cuda(Graphics|GL|_gl_))", "graphics"},
    {"^cu[A-Z]", "the driver API", LIBRARY_IS_PARTIAL},
    {"^_*cuda[A-Z]", "the runtime API", LIBRARY_IS_PARTIAL},
};

const GpuLibrary *gpu_library_of(const char *function_or_header)
{
    /* A C++ name has its parameters, and is the learner's own. */
    if (strpbrk(function_or_header, "(: ") != NULL)
        return NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(libraries); i++)
        if (g_regex_match_simple(libraries[i].pattern, function_or_header, G_REGEX_RAW, 0))
            return &libraries[i];
    return NULL;
}

gboolean library_is_replaced(const char *name)
{
    return g_regex_match_simple("^(cu(da|bl|dnn|fft|file|libos|rand|solver|sparse|tensor|pti)|nv|"
                                "npp|nccl|E?GL|glut|glfw)",
                                name, G_REGEX_RAW, 0);
}

GStrv undefined_functions(const char *log)
{
    g_autoptr(GRegex) regex =
        g_regex_new("undefined reference to `(.*)'$", G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, log, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        if (g_hash_table_add(seen, g_strdup(name)))
            g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

char *function_source_name(const char *symbol)
{
    g_autoptr(GRegex) additions =
        g_regex_new("^__(?=nv)|_\\d+_\\d+$|(_v\\d|_pt(sz|ds))+$", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(additions, symbol, -1, 0, "", 0, NULL);
}

/* The labels keep the definitions apart from the declarations in NVIDIA's headers. */
char *missing_calls_define(const char *log)
{
    g_auto(GStrv) symbols = undefined_functions(log);
    g_autoptr(GString) text =
        g_string_new("void refuse(const char *) __asm__(\"cudalearnRefuseCall\");\n");
    for (guint i = 0; symbols[i] != NULL; i++) {
        const GpuLibrary *library = gpu_library_of(symbols[i]);
        if (library == NULL || !g_regex_match_simple("^\\w+$", symbols[i], G_REGEX_RAW, 0))
            return NULL;
        g_autofree char *name = function_source_name(symbols[i]);
        g_string_append_printf(text, "long call%u(void) __asm__(\"%s\");\nlong call%u(void) { ", i,
                               symbols[i], i);
        if (library->support == LIBRARY_IS_LACKING)
            g_string_append_printf(
                text, "refuse(\"%s is part of %s, which the simulator lacks" ON_A_GPU "\"); ", name,
                library->name);
        else if (library->support == LIBRARY_IS_PARTIAL)
            g_string_append_printf(text, "refuse(\"the simulator lacks %s of %s" ON_A_GPU "\"); ",
                                   name, library->name);
        g_string_append(text, "return 0; }\n");
    }
    return symbols[0] != NULL ? g_strdup(text->str) : NULL;
}
