/* Puts the sections together. The learner's code comes as late as it can, so that its macros change
 * nothing else. */
#include "workspace/export/export.h"

void export_add_prelude(Export *export, GString *out)
{
    static const char *const headers[] = {"assert.h", "float.h",  "limits.h", "math.h", "stdint.h",
                                          "stdio.h",  "stdlib.h", "string.h", "vector"};
    for (gsize i = 0; i < G_N_ELEMENTS(headers); i++)
        g_string_append_printf(out, "#include <%s>\n", headers[i]);
    const char *included = NULL;
    for (ElementType type = 0; type < ELEMENT_TYPE_COUNT; type++) {
        if (!export->uses_type[type] || element_header(type) == NULL ||
            g_strcmp0(included, element_header(type)) == 0)
            continue;
        included = element_header(type);
        g_string_append_printf(out, "#include <%s>\n", included);
    }
    g_string_append_c(out, '\n');
    export_define_helpers(export, out);
    g_string_append(out, export->reference->str);
    g_string_append(out, export->kernels->str);
}

void export_add_body(const Export *export, GString *out)
{
    const struct {
        const GString *section;
        const char *comment;
    } parts[] = {{export->data, export->is_operator ? "The arguments." : "The data, on the host."},
                 {export->expected, "What the results should be."},
                 {export->upload, "To the device."},
                 {export->launches, "A launch may be refused at once, or fail while it runs."},
                 {export->download, "Back to the host."},
                 {export->report, NULL}};
    const char *gap = "";
    g_string_append(out, "{\n");
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (parts[i].section->len == 0)
            continue;
        g_string_append(out, gap);
        if (parts[i].comment != NULL)
            export_line(out, "// %s", parts[i].comment);
        g_string_append(out, parts[i].section->str);
        gap = "\n";
    }
    g_string_append(out, "}\n");
}

/* With -arch=sm_90a, nvcc also makes PTX for sm_90, and that has no wgmma. */
static const char *architecture(const Export *export)
{
    return export->uses_warpgroups ? "compute_90a -code=sm_90a" : "native";
}

char *export_program_text(Export *export, const char *name, const char *flags)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out,
                    "// Build it with: nvcc -arch=%s%s %s\n"
                    "// Its status is 0, or 1 after a mismatch, or 2 after an error of CUDA's.\n",
                    architecture(export), flags, name);
    export_add_prelude(export, out);
    g_string_append(out, "int main()\n");
    export_add_body(export, out);
    return g_string_free(out, FALSE);
}

/* C has no narrow types such as half. So a caller passes an array of them as their bits, and a
 * single one as a float. */
static const char *signature(Export *export, const char *name)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < export->buffers->len; i++) {
        const Buffer *buffer = export->buffers->pdata[i];
        ElementType type = buffer->array->type;
        g_string_append_printf(
            list, ", %s%s *%s", buffer->writable ? "" : "const ",
            export_type(export, element_is_narrow(type) ? element_bits_type(type) : type),
            buffer->host);
    }
    for (guint i = 0; i < export->parameters->len; i++) {
        const Variable *variable = export->parameters->pdata[i];
        ElementType type = variable->number.type;
        g_string_append_printf(list, ", %s %s",
                               export_type(export, element_is_narrow(type) ? ELEMENT_FLOAT : type),
                               export_number(export, variable));
    }
    return export_text(export, "int %s_run(%s)", name, list->len > 0 ? list->str + 2 : "void");
}

char *export_library_text(Export *export, const char *name, const char *flags)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out,
                    "// Build it with: nvcc -arch=%s%s -shared -Xcompiler -fPIC %s.cu -o "
                    "lib%s.so\n"
                    "#include \"%s.h\"\n\n",
                    architecture(export), flags, name, name, name);
    export_add_prelude(export, out);
    g_string_append_printf(out, "extern \"C\" %s\n", signature(export, name));
    export_add_body(export, out);
    g_string_append_printf(out,
                           "\nextern \"C\" const char *%s_error(int error_)\n"
                           "{\n"
                           "    return cudaGetErrorString((cudaError_t)error_);\n"
                           "}\n",
                           name);
    return g_string_free(out, FALSE);
}

static const char *describe_elements(Export *export, ElementType type)
{
    return type == ELEMENT_HALF      ? "16-bit floats"
           : element_is_narrow(type) ? export_text(export, "bit patterns of %s", element_name(type))
                                     : "elements";
}

static void describe_parameters(Export *export, GString *out)
{
    for (guint i = 0; i < export->buffers->len; i++) {
        const Buffer *buffer = export->buffers->pdata[i];
        g_string_append_printf(out, "//   %s: %s %s, %s\n", buffer->host,
                               export_count(export, buffer),
                               describe_elements(export, buffer->array->type),
                               buffer->writable ? "which the call may change" : "only read");
    }
    for (guint i = 0; i < export->parameters->len; i++) {
        const Variable *variable = export->parameters->pdata[i];
        g_autofree char *value = scalar_format(variable->number, 0);
        g_string_append_printf(out, "//   %s: it was %s when this was exported\n",
                               export_number(export, variable), value);
    }
}

char *export_header_text(Export *export, const char *name)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out,
                    "// The interface of lib%s.so. A caller needs nothing of CUDA.\n"
                    "#pragma once\n\n"
                    "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n"
                    "// Copies the host's arrays to the device, launches, and copies the results "
                    "back.\n"
                    "// Gives 0, or else CUDA's code for what went wrong.\n",
                    name);
    describe_parameters(export, out);
    g_string_append_printf(out,
                           "%s;\n\n"
                           "// Such a code in words.\n"
                           "const char *%s_error(int code);\n\n"
                           "#ifdef __cplusplus\n}\n#endif\n",
                           signature(export, name), name);
    return g_string_free(out, FALSE);
}
