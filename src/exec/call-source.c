/* All but the call itself comes before the learner's text, where their macros cannot change it. The
 * linker starts the program at __wrap_main, so the file may have a main of its own. */
#include "exec/call-source.h"

#include "runtime/call-block.h"

#define SPELL(...) #__VA_ARGS__ "\n"
#define SPELL_EXPANDED(...) SPELL(__VA_ARGS__)

/* clang-format off */
static const char declarations[] =
    "#line 1 \"" HARNESS_FILE "\"\n"
    "#include <cuda_runtime.h>\n#include <stdlib.h>\n#include <string.h>\n#include <type_traits>\n"
    SPELL(
        struct __half; struct __nv_bfloat16; struct __nv_fp8_e4m3; struct __nv_fp8_e5m2;
        extern "C" void cudalearnBeginCall(void *);
        extern "C" void cudalearnEndCall(void *);
        extern "C" void *cudalearn_mmap(void *, size_t, int, int, int, long) asm("mmap");)
    "namespace cudalearn {\n" SPELL_EXPANDED(CALL_BLOCK_TYPES);

static const char conversions[] = SPELL(
    template <class T> struct is_small_float : std::integral_constant<bool,
        std::is_same<T, __half>::value || std::is_same<T, __nv_bfloat16>::value ||
        std::is_same<T, __nv_fp8_e4m3>::value || std::is_same<T, __nv_fp8_e5m2>::value> {};
    template <class T, class U, bool = std::is_integral<T>::value && std::is_integral<U>::value>
    struct fits : std::integral_constant<bool, std::is_same<T, U>::value ||
        std::is_void<U>::value || std::is_union<U>::value ||
        (std::is_class<U>::value && !is_small_float<U>::value) ||
        (std::is_pointer<U>::value && std::is_same<T, unsigned long long>::value)> {};
    template <class T, class U> struct fits<T, U, true> : std::integral_constant<bool,
        sizeof(T) == sizeof(U) &&
        (sizeof(T) == 1 || std::is_signed<T>::value == std::is_signed<U>::value)> {};
    template <class T> struct array_of {
        void *start;
        template <class U, class = typename std::enable_if<fits<T, typename std::remove_cv<
            typename std::remove_all_extents<U>::type>::type>::value>::type>
        operator U *() const { return (U *)start; }
    };
    template <class T, class Block> T cudalearn_value(Block *block, int index) {
        T result;
        memcpy(&result, (char *)block + block->values_at + 8 * index, sizeof result);
        return result;
    }
    struct Returned { CallBlock *block; };
    template <class T> typename std::enable_if<!std::is_arithmetic<T>::value>::type
    keep(CallBlock *, const T &) {}
    template <class T> typename std::enable_if<std::is_arithmetic<T>::value>::type
    keep(CallBlock *block, T number) {
        block->returns = std::is_integral<T>::value ? RETURNS_INTEGER : RETURNS_REAL;
        block->integer = std::is_integral<T>::value ? (long long)number : 0;
        block->real = (double)number;
    }
    inline void keep(CallBlock *block, cudaError_t status) {
        block->returns = RETURNS_STATUS;
        block->integer = status;
        strncpy(block->error, cudaGetErrorName(status), sizeof block->error - 1);
    }
    template <class T> void operator,(const T &result, Returned to) { keep(to.block, result); }
    static void make_call(CallBlock *block););

static const char on_simulator[] = SPELL(
    static void run(CallBlock *block) {
        cudalearnBeginCall(block);
        make_call(block);
        cudalearnEndCall(block);
    });

/* Each timed run starts with the arrays' first values, and with none of them in the cache. */
static const char on_a_gpu[] = SPELL(
    static CallArray *arrays;
    static char **places;
    static bool succeeds(CallBlock *block, cudaError_t status) {
        if (status != cudaSuccess && !block->has_failed) {
            block->has_failed = 1;
            strncpy(block->error, cudaGetErrorString(status), sizeof block->error - 1);
        }
        return !block->has_failed;
    }
    static void translate(CallBlock *block, bool to_gpu) {
        const CallWord *offsets = (const CallWord *)((char *)block + block->pointers_at);
        for (CallWord p = 0; p < block->n_pointers; p++) {
            CallWord address;
            memcpy(&address, (char *)block + offsets[p], 8);
            for (CallWord i = 0; i < block->n_arrays; i++) {
                CallWord ours = arrays[i].address, gpus = (CallWord)places[i];
                if (to_gpu ? (address ^ ours) >> 37 == 0 : address - gpus <= arrays[i].bytes) {
                    address += to_gpu ? gpus - ours : ours - gpus;
                    break;
                }
            }
            memcpy((char *)block + offsets[p], &address, 8);
        }
    }
    static bool move_arrays(CallBlock *block, bool to_gpu) {
        for (CallWord i = 0; i < block->n_arrays; i++) {
            char *data = (char *)block + arrays[i].data_at;
            cudaPointerAttributes found = {};
            cudaPointerGetAttributes(&found, places[i]);
            arrays[i].was_freed = found.type != cudaMemoryTypeDevice;
            if (!arrays[i].was_freed)
                succeeds(block, cudaMemcpy(to_gpu ? places[i] : data, to_gpu ? data : places[i],
                                           arrays[i].bytes, cudaMemcpyDefault));
        }
        return succeeds(block, cudaDeviceSynchronize());
    }
    static double measure(CallBlock *block, cudaEvent_t start, cudaEvent_t end) {
        float milliseconds = 0;
        succeeds(block, cudaEventRecord(end, 0));
        succeeds(block, cudaEventSynchronize(end));
        succeeds(block, cudaEventElapsedTime(&milliseconds, start, end));
        return milliseconds / 1e3;
    }
    static void time_calls(CallBlock *block) {
        const size_t flushed = (size_t)256 << 20;
        char *spare = 0;
        cudaEvent_t start, end;
        succeeds(block, cudaMalloc((void **)&spare, 2 * flushed));
        succeeds(block, cudaEventCreate(&start));
        succeeds(block, cudaEventCreate(&end));
        double spent = 0;
        CallWord done = 0;
        for (; done < block->n_times && (done < 3 || spent < 1) && move_arrays(block, true); done++) {
            cudaEventRecord(start, 0);
            cudaMemcpyAsync(spare, spare + flushed, flushed, cudaMemcpyDeviceToDevice, 0);
            double rate = 2.0 * flushed / measure(block, start, end);
            block->copy_rate = rate > block->copy_rate ? rate : block->copy_rate;
            cudaEventRecord(start, 0);
            make_call(block);
            succeeds(block, cudaDeviceSynchronize());
            spent += block->seconds[done] = measure(block, start, end);
        }
        block->n_times = done;
    }
    static void run(CallBlock *block) {
        arrays = (CallArray *)(block + 1);
        places = (char **)calloc(block->n_arrays + 1, sizeof *places);
        for (CallWord i = 0; i < block->n_arrays; i++)
            succeeds(block, cudaMalloc((void **)&places[i], arrays[i].bytes + 1));
        translate(block, true);
        if (!move_arrays(block, true))
            return;
        make_call(block);
        if (!succeeds(block, cudaDeviceSynchronize()) || !succeeds(block, cudaGetLastError()))
            return;
        if (block->n_times > 0)
            time_calls(block);
        move_arrays(block, false);
        translate(block, false);
    });

static const char start[] = "}\n" SPELL(
    extern "C" int __wrap_main(int count, char **words) {
        const int read_and_write = 3, shared = 1;
        void *block = count < 3 ? (void *)-1
            : cudalearn_mmap(0, strtoull(words[2], 0, 10), read_and_write, shared, atoi(words[1]), 0);
        if (block == (void *)-1)
            return 3;
        cudalearn::run((cudalearn::CallBlock *)block);
        ((cudalearn::CallBlock *)block)->has_returned = 1;
        return 0;
    });

#define CALLER                                                                                     \
    "\n#line 1 \"" HARNESS_FILE "\"\n"                                                             \
    "template <class CudalearnBlock> static auto\n"                                                \
    "cudalearn_call(CudalearnBlock *cudalearn_block, int) -> decltype((void)(%s))\n"               \
    "{ (void)(%s, cudalearn::Returned{cudalearn_block}); }\n"                                      \
    "template <class CudalearnBlock> static void\n"                                                \
    "cudalearn_call(CudalearnBlock *cudalearn_block, ...)\n"                                       \
    "{ (void)(%s, cudalearn::Returned{cudalearn_block}); }\n"                                      \
    "void cudalearn::make_call(cudalearn::CallBlock *cudalearn_block)\n"                           \
    "{ cudalearn_call(cudalearn_block, 0); }\n"
/* clang-format on */

CallText call_text_new(void)
{
    return (CallText){g_string_new(NULL), g_string_new(NULL)};
}

void call_text_clear(CallText *text)
{
    g_string_free(text->exact, TRUE);
    g_string_free(text->loose, TRUE);
}

void call_text_add(CallText *text, const char *code)
{
    g_string_append(text->exact, code);
    g_string_append(text->loose, code);
}

#define VALUE(type) "cudalearn::cudalearn_value<" type ">(cudalearn_block, %u)"

void call_text_add_number(CallText *text, ElementType type, guint index)
{
    g_autofree char *code = g_strdup_printf(VALUE("%s"), element_name(type), index);
    call_text_add(text, code);
}

void call_text_add_pointer(CallText *text, ElementType type, guint index)
{
    const char *name = type == ELEMENT_HALF ? "__half" : element_name(type);
    g_string_append_printf(text->exact, VALUE("%s *"), name, index);
    g_string_append_printf(text->loose, VALUE("cudalearn::array_of<%s> "), name, index);
}

Harness call_harness(const CallText *text, gboolean on_gpu)
{
    return (Harness){
        g_strconcat(declarations, conversions, on_gpu ? on_a_gpu : on_simulator, start, NULL),
        g_strdup_printf(CALLER, text->exact->str, text->exact->str, text->loose->str)};
}
