/* What each subcommand does. options.c lists them, and has counted their arguments. */
#pragma once

#include "cli/options.h"

Status subcommand_prompt(const Options *options, Sink *view);
Status subcommand_run(const Options *options, Sink *view);
Status subcommand_lessons(const Options *options, Sink *view);
Status subcommand_verify(const Options *options, Sink *view);
Status subcommand_check(const Options *options, Sink *view);
Status subcommand_watch(const Options *options, Sink *view);
Status subcommand_present(const Options *options, Sink *view);
Status subcommand_handout(const Options *options, Sink *view);
Status subcommand_new(const Options *options, Sink *view);
Status subcommand_pack(const Options *options, Sink *view);
Status subcommand_explain(const Options *options, Sink *view);
Status subcommand_exec(const Options *options, Sink *view);
Status subcommand_devices(const Options *options, Sink *view);
Status subcommand_doctor(const Options *options, Sink *view);

/* Takes nvcc's flags, and the program's own arguments, out of `words`. */
void exec_take_words(ExecOptions *options, GStrv words);

/* For options.c: reads --seed into Options, and refuses what the subcommand has no use for. */
gboolean grading_read_seed(const char *option, const char *value, gpointer options, GError **error);
gboolean grading_check_options(GradingOptions *options, const char *subcommand, GError **error);

/* Shows the error, and gives the status that it stands for. */
Status report(Sink *view, const GError *error);
