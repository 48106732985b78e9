/* sum, max and min over a range.
 *
 * The terms of all the elements of a chunk are packed into chunks of their own, so neither a short
 * range nor a single long one wastes any work. A result is remembered under the values that its
 * terms take from outside. So the sum of a row is computed once for the whole row, and a running
 * sum continues from the element before. */
#pragma once

#include "lang/node.h"

/* Makes `node`, whose inputs are the two ends, reduce `term` with its operator. `term` has the
 * node's type, and uses the NODE_SUPPLIED `counter`. Any new node is added to `nodes`. */
void reduction_attach(Node *node, Node *counter, Node *term, GPtrArray *nodes);
void reduction_free(Reduction *reduction);

/* The ends have been computed. */
gboolean reduction_run(Node *node, gsize first, const gint32 *wanted, GError **error);
