/* The functions and macros that exported code may need. In a text, @ stands for its own name, and $
 * for that of the helper that it builds on. */
#include "workspace/export/export.h"

static const struct {
    const char *name;
    Helper builds_on; /* itself, if it needs no other */
    const char *text;
} helpers[HELPER_COUNT] = {
    {"CUDA_CHECK", HELPER_CHECK,
     "// Ends the program if a CUDA call fails.\n"
     "#define @(call) @_AT(call, __LINE__)\n"
     "static void @_AT(cudaError_t status, int line)\n"
     "{\n"
     "    if (status != cudaSuccess) {\n"
     "        fprintf(stderr, \"line %d: %s\\n\", line, cudaGetErrorString(status));\n"
     "        exit(2);\n"
     "    }\n"
     "}\n"},
    {"RETURN_IF_FAILED", HELPER_RETURN_IF_FAILED,
     "// Returns a failure to the caller. It clears CUDA's last error, or the next launch would\n"
     "// be blamed.\n"
     "#define @(call) \\\n"
     "    if (cudaError_t failure_ = (call)) \\\n"
     "        return cudaGetLastError(), failure_\n"},
    {"FreeAtReturn", HELPER_FREE_AT_RETURN,
     "// Frees device memory, however the function ends.\n"
     "struct @ {\n"
     "    void *memory;\n"
     "    ~@() { cudaFree(memory); }\n"
     "};\n"},
    {"bytes_of", HELPER_BYTES,
     "template <typename T> static size_t @(const std::vector<T> &values)\n"
     "{\n"
     "    return values.size() * sizeof(T);\n"
     "}\n"},
    {"from_device", HELPER_FETCH,
     "// One element. If the copy fails, the next check of cudaGetLastError() says so.\n"
     "template <typename T> static T @(const T *element)\n"
     "{\n"
     "    T value = T();\n"
     "    cudaMemcpy(&value, element, sizeof value, cudaMemcpyDeviceToHost);\n"
     "    return value;\n"
     "}\n"},
    {"random_bits", HELPER_RANDOM_BITS,
     "// SplitMix64. The same seed and index give the same number as rand() did at the prompt.\n"
     "static uint64_t @(uint64_t seed, uint64_t index)\n"
     "{\n"
     "    uint64_t bits = seed + (index + 1) * 0x9e3779b97f4a7c15u;\n"
     "    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;\n"
     "    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;\n"
     "    return bits ^ bits >> 31;\n"
     "}\n"},
    {"random_integer", HELPER_RANDOM_BITS,
     "// At least low, and less than high.\n"
     "static long long @(long long low, long long high, uint64_t seed, uint64_t index)\n"
     "{\n"
     "    uint64_t span = (uint64_t)high - low;\n"
     "    return low + (uint64_t)((unsigned __int128)$(seed, index) * span >> 64);\n"
     "}\n"},
    {"random_real", HELPER_RANDOM_BITS,
     "// At least low, and less than high even once it is rounded to a T.\n"
     "template <typename T>\n"
     "static double @(double low, double high, uint64_t seed, uint64_t index)\n"
     "{\n"
     "    double value = (double)(T)(low + ldexp($(seed, index) >> 11, -53) * (high - low));\n"
     "    return value < high ? value : low;\n"
     "}\n"},
    {"random_normal", HELPER_RANDOM_BITS,
     "// Marsaglia's polar method. The series for the logarithm gives the same bits everywhere.\n"
     "static double @(uint64_t seed, uint64_t index)\n"
     "{\n"
     "    double x = 0, square = 1, series = 0;\n"
     "    for (uint64_t attempt = 0; square >= 1; attempt++) {\n"
     "        uint64_t bits = $($(seed, index), attempt);\n"
     "        double y = ldexp((bits >> 32) + 0.5, -31) - 1;\n"
     "        x = ldexp((uint32_t)bits + 0.5, -31) - 1;\n"
     "        square = x * x + y * y;\n"
     "    }\n"
     "    int exponent;\n"
     "    double fraction = frexp(square, &exponent), z = (fraction - 1) / (fraction + 1);\n"
     "    for (int k = 33; k > 0; k -= 2)\n"
     "        series = series * z * z + 1.0 / k;\n"
     "    return x * sqrt(-2 * (2 * z * series + exponent * M_LN2) / square);\n"
     "}\n"},
    {"field_of", HELPER_FIELD,
     "// The values at these offsets in each struct of `size` bytes.\n"
     "template <typename T, typename Word>\n"
     "static std::vector<T> @(const std::vector<Word> &words, size_t size,\n"
     "                               std::vector<size_t> offsets)\n"
     "{\n"
     "    std::vector<T> values(words.size() * sizeof(Word) / size * offsets.size());\n"
     "    for (size_t i = 0; i < values.size(); i++) {\n"
     "        size_t at = i / offsets.size() * size + offsets[i % offsets.size()];\n"
     "        memcpy((void *)&values[i], (const char *)words.data() + at, sizeof(T));\n"
     "    }\n"
     "    return values;\n"
     "}\n"},
    {"AnyPointer", HELPER_ANY_POINTER,
     "// Turns into a pointer of any type, as void * does in C.\n"
     "struct @ {\n"
     "    void *address;\n"
     "    template <typename T> operator T *() const { return (T *)address; }\n"
     "};\n"},
    {"nudged", HELPER_RANDOM_BITS,
     "// Each value a little larger or smaller: in stretches at first, and then at random.\n"
     "template <typename T>\n"
     "static std::vector<T> @(std::vector<T> values, uint64_t seed, int attempt,\n"
     "                             size_t stretch, double step)\n"
     "{\n"
     "    for (size_t i = 0; i < values.size(); i++) {\n"
     "        bool up = (attempt == 0 ? i / stretch : $(seed + attempt, i)) & 1;\n"
     "        values[i] = T((double)values[i] * (up ? 1 + step : 1 - step));\n"
     "    }\n"
     "    return values;\n"
     "}\n"},
    {"widen", HELPER_WIDEN,
     "template <typename T>\n"
     "static void @(std::vector<double> &bounds, const std::vector<T> &usual,\n"
     "                  const std::vector<T> &moved, double gain, double most)\n"
     "{\n"
     "    for (size_t i = 0; i < bounds.size(); i++) {\n"
     "        double change = gain * fabs((double)moved[i] - (double)usual[i]);\n"
     "        bounds[i] = isfinite(change) ? fmax(bounds[i], fmin(change, most)) : bounds[i];\n"
     "    }\n"
     "}\n"},
    {"compare", HELPER_COMPARE,
     "// Gives the number of mismatches, and shows the first few. Floats match within\n"
     "// absolute + rounding[i] + relative * |host|.\n"
     "template <typename T>\n"
     "static size_t @(const char *name, const std::vector<T> &device,\n"
     "                      const std::vector<T> &host, double relative = 0, double absolute = 0,\n"
     "                      const std::vector<double> &rounding = std::vector<double>())\n"
     "{\n"
     "    size_t wrong = 0;\n"
     "    for (size_t i = 0; i < host.size(); i++) {\n"
     "        double ours = (double)device[i], theirs = (double)host[i];\n"
     "        double bound = absolute + (rounding.empty() ? 0 : rounding[i]) + relative * "
     "fabs(theirs);\n"
     "        bool close = (double)T(0.5) != 0 && isfinite(theirs) && fabs(ours - theirs) <= "
     "bound;\n"
     "        bool same = memcmp(&device[i], &host[i], sizeof(T)) == 0;\n"
     "        if (close || same || (isnan(ours) && isnan(theirs)))\n"
     "            continue;\n"
     "        if (wrong++ < 5)\n"
     "            printf(\"%s[%zu] is %.17g, but should be %.17g\\n\", name, i, ours, theirs);\n"
     "    }\n"
     "    printf(\"%s: %zu of %zu match\\n\", name, host.size() - wrong, host.size());\n"
     "    return wrong;\n"
     "}\n"},
    {"show", HELPER_SHOW,
     "template <typename T> static void @(const char *name, const std::vector<T> &values)\n"
     "{\n"
     "    printf(\"%s:\", name);\n"
     "    for (size_t i = 0; i < values.size() && i < 16; i++)\n"
     "        printf(\" %.10g\", (double)values[i]);\n"
     "    puts(values.size() > 16 ? \" ...\" : \"\");\n"
     "}\n"},
    {"accessor", HELPER_ACCESSOR,
     "// Turns into the packed accessor that the kernel takes, for an array with no gaps.\n"
     "template <int RANK> struct @_of_rank {\n"
     "    void *data;\n"
     "    int64_t sizes[RANK];\n"
     "    template <typename Accessor> operator Accessor() const\n"
     "    {\n"
     "        int64_t strides[RANK];\n"
     "        for (int64_t axis = RANK - 1, stride = 1; axis >= 0; stride *= sizes[axis--])\n"
     "            strides[axis] = stride;\n"
     "        return Accessor((decltype(((Accessor *)0)->data()))data, sizes, strides);\n"
     "    }\n"
     "};\n"
     "template <typename... Sizes>\n"
     "static @_of_rank<sizeof...(Sizes)> @(const void *data, Sizes... sizes)\n"
     "{\n"
     "    return {(void *)data, {(int64_t)sizes...}};\n"
     "}\n"},
    {"make_tensor_map", HELPER_TENSOR_MAP,
     "#include <cuda.h>\n"
     "// For an array with no gaps. Both lists start with the length of a row.\n"
     "template <typename T, int RANK>\n"
     "static cudaError_t @(void *map, const T *array, CUtensorMapDataType type,\n"
     "    const cuuint64_t (&sizes)[RANK], const cuuint32_t (&box)[RANK], CUtensorMapSwizzle "
     "swizzle)\n"
     "{\n"
     "    decltype(&cuTensorMapEncodeTiled) encode = nullptr;\n"
     "    cudaGetDriverEntryPointByVersion(\"cuTensorMapEncodeTiled\", (void **)&encode, 12000, "
     "0);\n"
     "    cuuint64_t strides[RANK];\n"
     "    cuuint32_t steps[RANK];\n"
     "    for (int axis = 0; axis < RANK; axis++) {\n"
     "        strides[axis] = sizes[axis] * (axis > 0 ? strides[axis - 1] : sizeof(T));\n"
     "        steps[axis] = 1;\n"
     "    }\n"
     "    bool failed = !encode || encode((CUtensorMap *)map, type, RANK, (void *)array, sizes,\n"
     "        strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle,\n"
     "        CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);\n"
     "    return failed ? cudaErrorInvalidValue : cudaSuccess;\n"
     "}\n"},
    {"check_tensor", HELPER_CHECK_TENSOR,
     "static void @(const at::Tensor &tensor, const char *name, at::ScalarType type,\n"
     "                         int rank, at::Device device)\n"
     "{\n"
     "    TORCH_CHECK(tensor.is_cuda(), name, \" must be on a GPU\");\n"
     "    TORCH_CHECK(tensor.device() == device, name, \" must be on \", device);\n"
     "    TORCH_CHECK(tensor.scalar_type() == type, name, \" must have the dtype \", type,\n"
     "                \", not \", tensor.scalar_type());\n"
     "    TORCH_CHECK(tensor.dim() == rank, name, \".dim() must be \", rank, \", not \", "
     "tensor.dim());\n"
     "    TORCH_CHECK(tensor.is_contiguous(), name, \" must be contiguous\");\n"
     "}\n"},
    {"check_shape", HELPER_CHECK_SHAPE,
     "template <typename... Sizes>\n"
     "static void @(const at::Tensor &tensor, const char *name, Sizes... sizes)\n"
     "{\n"
     "    const int64_t shape[] = {(int64_t)sizes...};\n"
     "    TORCH_CHECK(tensor.sizes() == at::IntArrayRef(shape), name, \" must have the shape \",\n"
     "                at::IntArrayRef(shape), \", not \", tensor.sizes());\n"
     "}\n"},
};

const char *export_helper(Export *export, Helper helper)
{
    if (export->helpers[helper] == NULL) {
        export->helpers[helper] = export_global(export, helpers[helper].name);
        export_helper(export, helpers[helper].builds_on);
    }
    return export->helpers[helper];
}

void export_define_helpers(Export *export, GString *out)
{
    for (Helper helper = 0; helper < HELPER_COUNT; helper++) {
        if (export->helpers[helper] == NULL)
            continue;
        g_autoptr(GString) text = g_string_new(helpers[helper].text);
        g_string_replace(text, "@", export->helpers[helper], 0);
        g_string_replace(text, "$", export->helpers[helpers[helper].builds_on], 0);
        g_string_append_printf(out, "%s\n", text->str);
    }
}
