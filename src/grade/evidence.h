/* What a failed verdict shows, rendered while its workspace still holds it. The caller frees each.
 */
#pragma once

#include "lesson/format/lesson.h"
#include "lesson/judging/verdict.h"

/* The only files that evidence may quote: the answer and its headers. With #line, an answer can
 * place its fault on any line of the lesson or of the reference, and those must stay secret. */
SourceStore *evidence_sources(const Lesson *lesson, const char *answer);

/* At most a few screens, however much the answer printed. */
char *evidence_as_text(const Verdict *verdict, SourceStore *sources);

/* The verdict as a JSON object. */
char *evidence_as_json(const Verdict *verdict, SourceStore *sources);
