/* The files that NVRTC may read, in its worker. */
#pragma once

/* From now on, only those below `folders`: a NULL-terminated list of real paths, which must last.
 */
void nvrtc_files_restrict(char **folders);
