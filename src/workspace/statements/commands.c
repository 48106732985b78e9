/* The workspace's rows of the table of commands. */
#include "workspace/statements/commands.h"

#include "workspace/code/kernels.h"
#include "workspace/code/loaded-files.h"
#include "workspace/compare/reference.h"
#include "workspace/core/settings.h"
#include "workspace/data/declare.h"
#include "workspace/data/show.h"
#include "workspace/debugging/debugging.h"
#include "workspace/exec/last-program.h"
#include "workspace/exec/timeline.h"
#include "workspace/export/command.h"
#include "workspace/help/help.h"
#include "workspace/launch/backends.h"
#include "workspace/launch/calling.h"
#include "workspace/launch/next-launch.h"
#include "workspace/launch/picking.h"
#include "workspace/pictures/pictures.h"
#include "workspace/speed/speed.h"

static COMMAND(try)
{
    Workspace *workspace = data;
    Scanner scanner = scan_arguments(call);
    if (scanner.token.kind == LEX_END || scanner_at(&scanner, "try"))
        return parse_fail(&scanner, "a statement to try", error);
    g_autoptr(GError) failure = NULL;
    if (workspace_run(workspace, call->text, call->place, call->folder, &failure))
        return TRUE;
    if (g_error_matches(failure, CUDALEARN_ERROR, ERROR_INPUT)) {
        sink_error(workspace->sink, failure);
        return TRUE;
    }
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
}

static COMMAND(reset)
{
    workspace_reset(data);
    return TRUE;
}

#define VALUES (COMPLETE_ARRAYS | COMPLETE_NUMBERS)

static const Command launching[] = {
    {.help = {"load", "load \"FILE\" [FLAG...]", "compile a .cu, .c or .cpp file",
              "A .cu file provides kernels, and any file provides host functions for `reference`. "
              "The flags go to the compiler, for example -DTILE=16 or -Idir. If you change the "
              "file, it is compiled again the next time that it is used.",
              "load \"add.cu\" -DTILE=16\nload \"add.c\""},
     .run = command_load,
     .completes = COMPLETE_PATHS},
    {.help = {"code", "__global__ void NAME(...) { ... }", "type or paste a kernel",
              "You can also type a __device__ function, a __constant__ variable, a struct, a "
              "template, an #include or a #define. A new definition replaces an earlier one with "
              "the same name. All this code forms the file typed.cu, which `source` shows.",
              "__global__ void twice(float *a) { a[threadIdx.x] *= 2; }\ntwice<<<1, 8>>>(a)"}},
    {.help =
         {"launch", "KERNEL<<<GRID, BLOCK[, SHARED_BYTES]>>>(ARGUMENTS)", "run a kernel",
          "An array is passed as a pointer. `a + 1` points to its second element, and 0 is the "
          "null pointer. A cast such as (int *)a passes it as another type. Write a struct as its "
          "fields in braces, and a CUtensorMap as tensor_map(a, {ROWS, COLUMNS}[, SWIZZLE]). A "
          "template with no arguments gets the element type of the first "
          "array. You can use the #define and const numbers of the kernel's file. Launches inside "
          "{ } form a group, which the reference and `run` treat as one launch.",
          "add<<<(n + 255) / 256, 256>>>(a, r, c, n)\n"
          "scale<float><<<dim3(4, 2), dim3(16, 16)>>>(m, 2.5, 20, 50)\n"
          "{ add<<<4, 256>>>(a, r, c, n); add<<<4, 256>>>(c, c, d, n) }"}},
    {.help = {"for", "for (START; TEST; STEP) LAUNCHES", "launch in a loop",
              "The body is a launch, another loop, or several of those in { }. All the launches "
              "form one group. "
              "The iterations are counted before the first launch runs, so the test cannot read an "
              "array. "
              "To swap two arrays, choose between them with ?:.",
              "for (int t = 0; t < 4; t++)\n"
              "    add<<<4, 256>>>(t % 2 ? c : a, r, t % 2 ? a : c, n)"}},
    {.help = {"grid", "grid X[, Y[, Z]]", "set the blocks for `run`",
              "This number of blocks is used until you type another launch.",
              "grid (n + 127) / 128\ngrid 4, 2"},
     .run = command_grid,
     .completes = COMPLETE_NUMBERS},
    {.help = {"block", "block X[, Y[, Z]]", "set the threads for `run`",
              "This number of threads in each block is used until you type another launch.",
              "block 128\nblock 16, 16"},
     .run = command_block,
     .completes = COMPLETE_NUMBERS},
    {.help = {"run", "run", "undo and repeat the launch",
              "The arrays get back the values that they had before the last launch, and files that "
              "have changed are compiled again. If there has been no launch yet, or if you have "
              "edited the file's `// launch:` line, `run` uses that line.",
              "block 128\nrun"},
     .run = command_run,
     .bare = TRUE},
    {.help =
         {"source", "source [KERNEL | FUNCTION | \"FILE\"]", "print the kernel's file",
          "With no argument, it prints the file that you last loaded or launched a kernel from.",
          "source\nsource add_host"},
     .run = command_source,
     .completes = COMPLETE_KERNELS | COMPLETE_FUNCTIONS},
    {.help = {"kernels", "kernels", "list the loaded kernels", NULL, "kernels"},
     .run = command_kernels,
     .bare = TRUE},
};

static const Command data[] = {
    {.help =
         {"declare", "TYPE NAME[SIZE]... [= VALUES]", "create numbers and arrays",
          "The types are C's, half, __nv_bfloat16, __nv_fp8_e4m3, __nv_fp8_e5m2, vector types "
          "such as float4, and the structs of loaded files. An array has up to six axes. In its "
          "formula, `i` is the index of the element in the whole array, and `row` and `col` "
          "are its position in a matrix. An array with no values is uninitialised. Declaring "
          "a name again replaces it, and `=` assigns as in C.",
          "int n = 1000\nfloat a[n] = i * 0.5f\nfloat m[20][50] = row * 50 + col\n"
          "int b[5] = {10, 20, 30, 40, 50}\nfloat r[n] = rand(1, 101)\n"
          "float d[n] = file(\"d.npy\")\nfloat c[n]\ndim3 tile(16, 16)\nb[0] = 7\n"
          "float4 p[n] = randn()\np.w = 1"}},
    {.help = {"values", "EXPRESSION", "calculate, as in C",
              "Expressions have C's operators, literals, casts and conversions. The functions are "
              "min, max, abs, sizeof, size(array, axis), randn(), which is normally distributed, "
              "and rand(low, high), which gives a number that is at least "
              "low and less than high. sum, max and min also take a range, which includes both its "
              "ends. These maths functions also have a form for floats, whose "
              "name ends in f: sqrt, rsqrt, cbrt, exp, exp2, expm1, log, log2, log10, log1p, pow, "
              "hypot, sin, cos, tan, asin, acos, atan, atan2, sinh, cosh, tanh, erf, fabs, floor, "
              "ceil, round, rint, trunc, fmod, fmin, fmax and copysign.",
              "(n + 255) / 256\nsqrtf(a[8])\nsum(k = 0..n - 1, a[k] * r[k])"}},
    {.help = {"show", "show EXPRESSION, ...", "print an array or a value",
              "For a long array, the middle is left out. A range FIRST..LAST includes both ends. "
              "You can also show a __constant__ or __device__ variable.",
              "show c\nshow c[90..99], m[0..3][10..15]\nshow n / 32"},
     .run = command_show,
     .looks = LOOKS_AT_VALUES,
     .completes = VALUES | COMPLETE_SYMBOLS},
    {.help =
         {"save", "save ARRAY | PICTURE \"FILE\"", "save an array or picture",
          "For an array, the file's extension chooses the format: .npy, .npz, .csv, .tsv, .txt or "
          ".png. An .npz file takes several arrays. To save a picture, give the command that draws "
          "it and an .svg file. If you "
          "give that command no arguments, it uses the ones that it had last time.",
          "save c \"c.npy\"\nsave a, c \"both.npz\"\nsave m \"m.png\"\nsave map \"c.svg\"\nsave "
          "plot a, c \"a.svg\""},
     .run = command_save,
     .looks = LOOKS_AT_VALUES,
     .completes = COMPLETE_ARRAYS | COMPLETE_PATHS},
    {.help = {"symbol", "symbol VARIABLE = VALUES", "set a device variable",
              "The variable is __constant__ or __device__. Its value can be an array, a number, a "
              "formula, or a struct's fields in braces. It keeps the value when its file is "
              "compiled again.",
              "symbol weights = d\nsymbol Device::view = {m, 20, 50}"},
     .run = command_symbol,
     .completes = COMPLETE_SYMBOLS | VALUES},
    {.help = {"arrays", "arrays", "list arrays and numbers", NULL, "arrays"},
     .run = command_arrays,
     .looks = LOOKS_AT_VALUES,
     .bare = TRUE},
};

static const Command checking[] = {
    {.help = {"reference", "reference FUNCTION(ARGUMENTS) | off", "compare with a C function",
              "The function comes from a loaded .c, .cpp or .cu file. At each launch, it runs on "
              "copies of the "
              "arrays. Every array that the kernel or the function changed is then compared.",
              "reference add_host(a, r, c, n)"},
     .run = command_reference,
     .completes = COMPLETE_FUNCTIONS | VALUES,
     .words = "off"},
    {.help = {"expect", "expect ARRAY = VALUES | off", "compare with a formula",
              "Use it instead of `reference`, once for each array that the kernel writes. The "
              "formula reads the values that the arrays have just before each launch. You can name "
              "the subscripts, or give a formula for one field of a struct.",
              "expect m[y][x] = sum(k = 0..x, m[y][k])\nfloat2 z[n] = 1; expect z.x = 2 * "
              "z.y\nexpect off\nexpect "
              "c = a[i] + r[i]"},
     .run = command_expect,
     .completes = VALUES,
     .words = "off"},
    {.help = {"ignore", "ignore [ARRAY, ...]", "do not compare some arrays",
              "Use it for temporary arrays that the reference does not fill. The new list replaces "
              "the earlier one, so `ignore` with no argument compares every array again.",
              "ignore d"},
     .run = command_ignore,
     .completes = COMPLETE_ARRAYS},
    {.help = {"explain", "explain [KIND | TERM]", "explain a finding or a term",
              "For a kind of finding, it shows a wrong and a right example. For a term or a CUDA "
              "function, it gives a definition and names the lesson that teaches it. `explain "
              "terms` lists the terms. With no argument, it explains the first finding of the last "
              "launch, or else lists the kinds of finding.",
              "explain race\nexplain bank conflict"},
     .run = command_explain,
     .completes = COMPLETE_TERMS},
    {.help = {"compare", "compare backends", "compare GPU and simulator",
              "It repeats the last launch on the GPU and on the simulator, and shows their values "
              "and the host's in one table. It needs a GPU.",
              "compare backends"},
     .run = command_compare,
     .words = "backends"},
};

static const Command programs[] = {
    {.help = {"call", "call FUNCTION(ARGUMENTS)", "run a host function",
              "The function comes from a loaded .cu or .cpp file, and is built with nvcc, together "
              "with the loaded files that it needs. Arrays arrive as pointers to device memory. It "
              "may allocate, copy and launch as any host code does, and all of that is checked. "
              "Its launches form a group, which the reference, `run`, `profile`, `estimate` and "
              "`time` treat as one launch.",
              "call solve(a, r, c, n)"},
     .run = command_call,
     .completes = COMPLETE_CALLABLE | VALUES},
    {.help = {"launches", "launches [FIRST[..LAST]]", "list the launches that ran",
              "These are the launches of the last `call`, `exec` or group, numbered from 1. In a "
              "long list, those of one kernel from one line share a row.",
              "{ add<<<4, 256>>>(a, r, c, n); add<<<4, 256>>>(c, c, d, n) }\nlaunches"},
     .run = command_launches,
     .completes = COMPLETE_NUMBERS},
    {.help =
         {"pick", "pick NUMBER | last | all", "look at one of those launches",
          "`why`, `map`, `trace`, `debug`, `profile`, `estimate` and `sweep` are then about that "
          "launch alone, and `show` prints the arrays as it left them. You can use the names "
          "of the kernel's parameters, and those of the host's pointers. `expect` or `reference` "
          "with those names compares the launch at once. A finding in a `call` "
          "or a program picks its launch. `pick all` or the next launch ends this.",
          "{ add<<<4, 256>>>(a, r, c, n); add<<<4, 256>>>(c, c, d, n) }\npick 1\npick all"},
     .run = command_pick,
     .completes = COMPLETE_NUMBERS,
     .words = "last all"},
    {.help = {"exec", "exec [\"FILE\"...] [FLAG...] [-- ARGUMENT...] [< INPUT, ...]",
              "run a whole program",
              "The program is built with nvcc and the given flags, and runs in a temporary folder. "
              "--timeline lists its allocations, copies and launches, and --profile their "
              "estimated times. --library \"NAME.cu\" also "
              "builds libNAME.so, which the program can load. An argument that is the name of a "
              "number is replaced by its value. Each INPUT is a number, an array or a string, and "
              "becomes one line of standard input. With no file, `exec` uses the last program, as "
              "`run`, `edit` and `source` do. With a GPU, the simulator checks the program first.",
              "exec \"main.cu\" -DTILE=16 --timeline -- 1000\nexec -- n < a, r"},
     .run = command_exec,
     .completes = COMPLETE_PATHS},
    {.help =
         {"timeline", "timeline", "estimate kernels and copies",
          "It runs the current program or the last `call` again on the simulator, and shows how "
          "long each kernel and each kind of copy would take, and when each stream is busy. "
          "The GPU is that of `set model`. `save timeline \"FILE.svg\"` draws the streams.",
          "call solve(a, r, c, n)\ntimeline"},
     .run = command_timeline,
     .bare = TRUE,
     .draws = TRUE},
    {.help =
         {"export", "export \"FILE.cu\" | library NAME | torch NAME",
          "write the launch as a program",
          "The program contains the kernel, the data from before the last launch, that launch with "
          "error checks, and the comparison with the reference. You can build it with nvcc alone. "
          "A library is the files NAME.cu and NAME.h, whose C function NAME_run does the launch. "
          "`torch` writes NAME.py, which builds the launch as a PyTorch operator. "
          "An existing file is overwritten only if it is an export that you have not changed.",
          "export \"main.cu\"\nexport library blur\nexport torch blur"},
     .run = command_export,
     .completes = COMPLETE_PATHS,
     .words = "library torch"},
};

static const Command general[] = {
    {.help = {"set", "set [SETTING VALUE]", "change or list the settings",
              "The value `default` restores a setting.\n\n"
              "`checks on` or `off`: look for races, uninitialised reads and other mistakes.\n\n"
              "`tolerance REL[, ABS]`: floats match within ABS + REL * |host|. The default depends "
              "on the size of the values.\n\n"
              "`schedule N`: run warps and blocks in another legal order; 0 is in order.\n\n"
              "`budget N`: a simulated block that runs over N instructions is a hang.\n\n"
              "`timeout S`: stop a GPU launch or the host code of `call` after S seconds.\n\n"
              "`seed N`: make rand() give other numbers. `model NAME`: see `help estimate`.\n\n"
              "`large_shared on`: let a block have over 48 KiB of shared memory, as "
              "cudaFuncSetAttribute does. `cluster SIZE`: launch in clusters of SIZE blocks.",
              "set checks off\nset tolerance 1e-4, 1e-6"},
     .run = command_set,
     .words = "checks tolerance schedule budget timeout seed model large_shared cluster | on off "
              "default"},
    {.help = {"devices", "devices", "list devices and limits", NULL, "devices"},
     .run = command_devices,
     .bare = TRUE},
    {.help = {"reset", "reset", "start again",
              "It clears the kernels, arrays, reference and settings. It does not change any file.",
              "reset"},
     .run = command_reset,
     .bare = TRUE},
    {.help = {"try", "try STATEMENT", "continue after an error",
              "If the statement has an error, the error is shown, but it does not stop a script or "
              "change its exit status.",
              "try add<<<1, 2048>>>(a, b, c, n)"},
     .run = command_try,
     .completes = COMPLETE_COMMANDS | COMPLETE_KERNELS | COMPLETE_ARRAYS | COMPLETE_NUMBERS},
    {.help = {"help", "help [NAME | GROUP | TERM]", "list or explain commands",
              "For a word that is not a command or a group, it does what `explain` does.",
              "help grid"},
     .run = command_help,
     .completes = COMPLETE_TOPICS | COMPLETE_TERMS},
};

void workspace_add_commands(Workspace *workspace)
{
    command_table_add(workspace->commands, "launching", launching, G_N_ELEMENTS(launching),
                      workspace);
    command_table_add(workspace->commands, "data", data, G_N_ELEMENTS(data), workspace);
    command_table_add(workspace->commands, "checking", checking, G_N_ELEMENTS(checking), workspace);
    command_table_add(workspace->commands, "programs", programs, G_N_ELEMENTS(programs), workspace);
    command_table_add(workspace->commands, "general", general, G_N_ELEMENTS(general), workspace);
    workspace_add_speed_commands(workspace);
    workspace_add_inside_commands(workspace);
    workspace_add_picture_commands(workspace);
}
