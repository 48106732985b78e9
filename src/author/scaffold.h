/* A new lesson, made from templates/lesson. */
#pragma once

#include <glib.h>

/* Adds the lesson `id` at the end of the course in `folder`, which it makes if there is none. It
 * overwrites nothing. */
gboolean scaffold_lesson(const char *folder, const char *id, GError **error);
