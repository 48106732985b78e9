/* The rows of the commands that look inside a launch. */
#include "workspace/debugging/debugging.h"
#include "workspace/debugging/stepper.h"

#define THREAD_WORDS "thread warp block launch"

static const Command commands[] = {
    {.help = {"why", "why [ELEMENT] [block B] [all]", "find where a value came from",
              "It shows the thread and the line that wrote the element in the last launch, the "
              "values that the thread read, and who wrote those. With no argument, it explains the "
              "first mismatch. For a NaN or an infinity, it finds the operation that first made "
              "it. For a __shared__ array, it explains the value at the end of block "
              "B. Add `all` to see more than one screen.",
              "why c[37]\nwhy"},
     .run = command_why,
     .looks = LOOKS_AT_LAUNCHES,
     .completes = COMPLETE_ARRAYS | COMPLETE_SYMBOLS,
     .words = "| block launch all"},
    {.help = {"trace", "trace thread T | warp W [block B] [launch N] [all]",
              "follow a thread or a warp",
              "It lists the lines that the thread or warp ran in the last launch, with their "
              "variables, memory accesses and branches. For a warp, it shows where the lanes split "
              "and join. T and B are one number, or x, y. N chooses a launch of a { } group. Add "
              "`all` to see more than one screen.",
              "trace thread 5 block 2\ntrace warp 0"},
     .run = command_trace,
     .looks = LOOKS_AT_LAUNCHES,
     .words = "thread warp | block launch all"},
    {.help = {"debug", "debug [thread T | warp W] [block B] | off", "step through the launch",
              "It opens the stepper, which starts the last launch again on the simulator and stops "
              "at its first line. Move with `step`, `next`, `continue` and `barrier`, and look at "
              "values with `print` and `focus`. Until `debug off` or another launch, `next` and "
              "`back` move the stepper and not the lesson. Your arrays do not change.",
              "debug\ndebug thread 5 block 2\ndebug off"},
     .run = command_debug,
     .looks = LOOKS_AT_LAUNCHES,
     .words = THREAD_WORDS " off | " THREAD_WORDS},
    {.help = {"step", "step [COUNT]", "run one line of the warp",
              "It runs the warp or thread in focus, and enters any function that the line calls. "
              "`next` does not enter functions. At a barrier, the other warps of the block run "
              "until they arrive. `back` returns to the previous stop.",
              "debug\nstep"},
     .run = command_step,
     .looks = LOOKS_AT_STEP},
    {.help = {"continue", "continue", "run to a breakpoint",
              "It also stops just before a finding, so that you can look at the variables. The "
              "focus moves to the warp or thread that stopped.",
              "debug\ncontinue"},
     .run = command_continue,
     .looks = LOOKS_AT_STEP,
     .bare = TRUE},
    {.help = {"barrier", "barrier", "run the block to a barrier",
              "It stops when all the warps of the block are waiting at the next __syncthreads().",
              "debug\nbarrier"},
     .run = command_barrier,
     .looks = LOOKS_AT_STEP,
     .bare = TRUE},
    {.help = {"break", "break [LINE [if EXPRESSION]] [off]", "stop `continue` at a line",
              "The expression is evaluated in each lane, as in `print`. The warp stops if it is "
              "true in any lane. With no argument, `break` lists the breakpoints. `break LINE off` "
              "removes one, and `break off` removes all. In place of LINE, you can give a function "
              "or FILE:LINE.",
              "break 7\nbreak 7 if blockIdx.x == 2 && i > 70\nbreak off"},
     .run = command_break,
     .looks = LOOKS_AT_STEP,
     .words = "off | if off"},
    {.help = {"focus", "focus [thread T | warp W] [block B] [launch N]",
              "choose the warp or thread",
              "If you choose another warp of the same block, nothing runs, and you see that warp "
              "at the same moment. If you choose another block, the stepper goes to its first "
              "line. With no argument, it shows where the stepper is.",
              "debug\nfocus warp 1\nfocus thread 5 block 2"},
     .run = command_focus,
     .looks = LOOKS_AT_STEP,
     .words = THREAD_WORDS " | " THREAD_WORDS},
    {.help = {"print", "print [EXPRESSION, ...]", "show a variable in all lanes",
              "You can use the kernel's variables, built-in variables such as threadIdx, and the "
              "current contents of memory, with fields, subscripts and pointers as in C. The "
              "values of inactive lanes are in brackets. A shared "
              "array is shown whole, unless you give a range. With no argument, it lists the "
              "variables in scope.",
              "debug\nprint threadIdx.x * 2"},
     .run = command_print,
     .looks = LOOKS_AT_STEP},
    {.help = {"gdb", "n | s | c | p EXPRESSION | b LINE | bt", "the stepper's commands from gdb",
              "While the stepper is open, `n`, `s`, `c`, `p` and `b` stand for `next`, `step`, "
              "`continue`, `print` and `break`. "
              "Use `show n` to see a value of the prompt that has such a name. An empty line "
              "repeats the last move.\n\n"
              "`finish` runs until the function returns. `until` runs to a later line, which "
              "leaves a loop, and `until LINE` runs to that line. "
              "`bt` lists the calls that led here. `info locals` and `info args` list variables. "
              "`display EXPRESSION` shows it at each stop, until `undisplay`. `delete` removes the "
              "breakpoints.",
              "debug\nn\np threadIdx.x\ninfo locals"}},
};

/* Lessons have a `next` and a `back` too, whose help describes both uses. `help gdb` has the rest.
 */
static const Command while_stepping[] = {
    {.help = {"next"}, .run = command_next},
    {.help = {"finish"}, .run = command_finish, .bare = TRUE},
    {.help = {"until"}, .run = command_until},
    {.help = {"backtrace"}, .run = command_backtrace, .bare = TRUE},
    {.help = {"info"}, .run = command_info},
    {.help = {"display"}, .run = command_display},
    {.help = {"undisplay"}, .run = command_undisplay},
    {.help = {"delete"}, .run = command_delete},
    {.help = {"back"}, .run = command_back, .bare = TRUE},
};

void workspace_add_inside_commands(Workspace *workspace)
{
    command_table_add(workspace->commands, "inside", commands, G_N_ELEMENTS(commands), workspace);
    command_table_add(workspace->stepping_commands, "inside", while_stepping,
                      G_N_ELEMENTS(while_stepping), workspace);
}
