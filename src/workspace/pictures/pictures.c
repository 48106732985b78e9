/* The rows of the commands that draw pictures. */
#include "workspace/pictures/pictures.h"

static const Command commands[] = {
    {.help = {"map", "map ARRAY | grid | sectors LINE | banks LINE", "draw which threads did what",
              "For an array, it shows which block wrote each element. Add `reads` to see the "
              "reads, or `by warp`, `by thread` or `by count` to change the labels. A range shows "
              "a part of the array, and `width N` draws a 1-D array in rows. `grid` draws every "
              "thread, including the idle ones.\n\n"
              "`sectors` draws the worst global memory access of a line, or of the kernel, and "
              "`banks` does the same for shared memory. To see another access, add an array's "
              "name, `block N` or `warp N`.",
              "map c\nmap a[0..255] reads by warp\nmap grid\nmap sectors"},
     .run = command_map,
     .looks = LOOKS_AT_LAUNCHES,
     .draws = TRUE,
     .completes = COMPLETE_ARRAYS,
     .words = "grid sectors banks | reads writes by block warp thread count width over launch"},
    {.help = {"image", "image ARRAY [width N]", "draw a matrix",
              "An array of the shape [HEIGHT][WIDTH][3] is drawn in colour. With a reference, it "
              "also draws the host's picture and the places where the two differ.",
              "image m\nimage m[0..9][10..29]\nimage c width 50"},
     .run = command_image,
     .looks = LOOKS_AT_VALUES,
     .draws = TRUE,
     .completes = COMPLETE_ARRAYS | COMPLETE_SYMBOLS,
     .words = "| width"},
    {.help = {"plot", "plot ARRAY, ...", "draw an array as a chart",
              "If you plot one array and it differs from the host's, both are drawn. A range shows "
              "a part of the array.",
              "plot a, c\nplot m[3]\nplot c[0..99]"},
     .run = command_plot,
     .looks = LOOKS_AT_VALUES,
     .draws = TRUE,
     .completes = COMPLETE_ARRAYS | COMPLETE_SYMBOLS},
};

void workspace_add_picture_commands(Workspace *workspace)
{
    command_table_add(workspace->commands, "pictures", commands, G_N_ELEMENTS(commands), workspace);
}
