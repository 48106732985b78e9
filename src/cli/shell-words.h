/* What Tab offers in a shell. The scripts in completion/ ask `cudalearn --complete WORD...`, and
 * the answer comes from the text of --help, so that the two cannot differ. */
#pragma once

#define COMPLETE_OPTION "--complete"

/* `words` follow the program's name, and the last is the one being typed. It prints each word that
 * could stand there on a line, and ":files" or ":folders" if the shell should add those. */
void shell_words_print(char **given);
