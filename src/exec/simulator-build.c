#include "exec/simulator-build.h"

static void add(GPtrArray *command, const char *const *words)
{
    for (; *words != NULL; words++)
        g_ptr_array_add(command, g_strdup(*words));
}

/* It is the linker that finds each call that the runtime lacks. */
void simulator_add_options(GPtrArray *command)
{
    static const char wraps[] = "-Xlinker=--no-undefined,--allow-shlib-undefined"
#define WRAP(name) ",--wrap=" #name
#include "runtime/wrapped.def"
        ;
    add(command, (const char *[]){"-G", "-g", "-arch=compute_90a", "-code=compute_90a",
                                  "-Xfatbin=-compress=false", "--no-device-link", "-cudart=none",
                                  "-cudadevrt=none",
                                  "-Xcompiler=-fno-optimize-sibling-calls,-U_FORTIFY_SOURCE",
                                  "-lcudart", wraps, NULL});
}

/* By way of -Xpreprocessor, the flag reaches the compiler but does not link the sanitizer. */
void simulator_add_hooks(GPtrArray *command)
{
    add(command,
        (const char *[]){
            "-Xcompiler=-Xpreprocessor,-fsanitize=thread,-U__SANITIZE_THREAD__,-Wno-tsan,-fno-plt",
            NULL});
}

#define OVERLOAD(function, parameters, arguments)                                                 \
    "template <class T> static inline typename cudalearn_real<T>::status\n" #function #parameters \
    "\n"                                                                                          \
    "{ cudalearnNoteMemsetValue(value); return " #function #arguments "; }\n"

/* clang-format off */
const char simulator_prelude[] =
    "#ifdef __CUDACC__\n"
    "#pragma GCC system_header\n"
    "#include <cuda_runtime_api.h>\n"
    "extern \"C\" void cudalearnNoteMemsetValue(double value);\n"
    "template <class T> struct cudalearn_real {};\n"
    "template <> struct cudalearn_real<float> { typedef cudaError_t status; };\n"
    "template <> struct cudalearn_real<double> { typedef cudaError_t status; };\n"
    OVERLOAD(cudaMemset, (void *to, T value, size_t bytes), (to, (int)value, bytes))
    OVERLOAD(cudaMemsetAsync, (void *to, T value, size_t bytes, cudaStream_t stream = 0),
             (to, (int)value, bytes, stream))
    OVERLOAD(cudaMemset2D, (void *to, size_t pitch, T value, size_t width, size_t rows),
             (to, pitch, (int)value, width, rows))
    OVERLOAD(cudaMemset2DAsync,
             (void *to, size_t pitch, T value, size_t width, size_t rows, cudaStream_t stream = 0),
             (to, pitch, (int)value, width, rows, stream))
    OVERLOAD(cudaMemset3D, (cudaPitchedPtr box, T value, cudaExtent size), (box, (int)value, size))
    "#endif\n";
/* clang-format on */

const char simulator_registration[] =
    "#include_next <crt/host_runtime.h>\n"
    "#if defined __REGISTERFUNCNAME && !defined CUDALEARN_REGISTERS\n"
    "#define CUDALEARN_REGISTERS\n"
    "extern \"C\" void __REGISTERFUNCNAME(__NV_MODULE_ID)(\n"
    "    void (*add)(void **), void *fatbin, void *, void (*)(void *))\n"
    "{\n"
    "    void **module = __cudaRegisterFatBinary(fatbin);\n"
    "    add(module);\n"
    "    __cudaRegisterFatBinaryEnd(module);\n"
    "}\n"
    "#endif\n";
