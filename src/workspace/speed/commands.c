/* The rows of the table of commands that are about speed. */
#include "workspace/speed/speed.h"

#define LAUNCHES (COMPLETE_KERNELS | COMPLETE_ARRAYS | COMPLETE_NUMBERS)

static const Command commands[] = {
    {.help =
         {"profile", "profile [all] [LAUNCH]", "see where the time goes",
          "For each source line, it prints its share of the estimated time, the active lanes of a "
          "warp, the 32-byte sectors of global loads and stores, and the bank conflicts of shared "
          "ones. A `!` marks wasted work. It then lists the worst problems, and what changed since "
          "the last profile of the same job. With no argument, it repeats the last launch as `run` "
          "does. Of a large launch it counts only a sample of blocks, unless you add `all`. "
          "Afterwards, you can use a counter's name in an expression to get its total.",
          "profile add<<<4, 256>>>(a, r, c, n)\nshow global_load_sectors"},
     .run = command_profile,
     .looks = LOOKS_AT_TIMES,
     .completes = LAUNCHES,
     .words = "all"},
    {.help = {"occupancy", "occupancy [LAUNCH]", "see how many blocks fit",
              "It shows the registers and shared memory that the kernel uses, as NVIDIA's "
              "assembler reports them, and what limits the number of blocks on one multiprocessor. "
              "With no GPU, it uses the limits of an H100. With no argument, it uses the launch "
              "that `run` would make. It does not run the kernel.",
              "occupancy\noccupancy add<<<1000, 32>>>(a, r, c, n)"},
     .run = command_occupancy,
     .looks = LOOKS_AT_TIMES,
     .completes = LAUNCHES},
    {.help = {"estimate", "estimate [LAUNCH]", "estimate a GPU's time",
              "It gives the time that a launch or a group would take on a GPU, what bounds that "
              "time, and what to try. It needs no GPU: it runs some of the blocks on the "
              "simulator, and replays them on a model. `set model NAME` chooses the GPU, and `set "
              "model \"FILE\"` takes one from `cudalearn calibrate`. Alone, it takes what `run` "
              "would launch. Your arrays do not change.",
              "estimate\nestimate add<<<8, 128>>>(a, r, c, n)"},
     .run = command_estimate,
     .looks = LOOKS_AT_TIMES,
     .completes = LAUNCHES},
    {.help = {"time", "time [LAUNCH]", "time a launch",
              "After a warm-up, it runs the launch many times, each time with the same arrays and "
              "an empty cache. It shows the median time and the spread, the GB/s and GFLOP/s, and "
              "the GPU's copy rate for comparison. With no GPU, it gives the `estimate`. With no "
              "argument, it uses the launch that `run` "
              "would make. Your arrays do not change.",
              "time\ntime add<<<8, 128>>>(a, r, c, n)"},
     .run = command_time,
     .looks = LOOKS_AT_TIMES,
     .completes = LAUNCHES},
    {.help = {"roofline", "roofline [LAUNCH | clear]", "draw launches under the roof",
              "It draws the limits of the GPU's memory and arithmetic, and where the last eight "
              "estimated launches stand below them. `estimate` and `profile` each add a launch to "
              "the picture, and so does `roofline LAUNCH`. `roofline clear` forgets them all.",
              "estimate add<<<8, 128>>>(a, r, c, n)\nroofline add<<<32, 32>>>(a, r, c, n)"},
     .run = command_roofline,
     .looks = LOOKS_AT_TIMES,
     .draws = TRUE,
     .completes = LAUNCHES,
     .words = "clear"},
    {.help = {"sweep", "sweep block | grid | NAME VALUES [LAUNCH]", "compare launch sizes",
              "It runs the launch once for each value, and shows times on a GPU, or counters and "
              "estimated times on the simulator. FIRST..LAST doubles the value each time, unless "
              "you add `step`. With `sweep block`, the grid is resized to keep the total number of "
              "threads, unless `keep grid` follows the values. NAME is a number that the launch "
              "uses. A `!` marks a value that causes a finding or different results. Your arrays "
              "do not change.",
              "sweep block 32..1024\nsweep block 64..256 step 64\nsweep grid 4, 8, 132"},
     .run = command_sweep,
     .looks = LOOKS_AT_ONE_LAUNCH,
     .draws = TRUE,
     .completes = LAUNCHES,
     .words = "block grid | step"},
    {.help = {"ptx", "ptx [KERNEL] [all | LINE[..LINE]]", "read the compiled code",
              "It prints the optimised PTX under the source lines that it came from. It uses the "
              "kernel of the last launch, unless you name one. A long listing is cut to one "
              "screen, unless you ask for `all` or for some source lines.",
              "ptx\nptx add all"},
     .run = command_ptx,
     .looks = LOOKS_AT_ONE_LAUNCH,
     .completes = COMPLETE_KERNELS,
     .words = "all | all"},
};

void workspace_add_speed_commands(Workspace *workspace)
{
    command_table_add(workspace->commands, "speed", commands, G_N_ELEMENTS(commands), workspace);
}
