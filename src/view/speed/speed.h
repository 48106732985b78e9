/* What the renderers of the events about speed share. */
#pragma once

#include "view/render.h"

/* A label, and beside it a paragraph. */
void text_labelled(Terminal *terminal, const char *label, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* A count in at most five characters: "12345", "123k". The caller frees it. */
char *count_text(guint64 count);

/* "12.3 us" or "4.56 ms". The caller frees it. */
char *seconds_text(double seconds);

/* "2.65 TB/s", for the unit "B/s". The caller frees it. */
char *rate_text(double rate, const char *unit);

/* "model", "device", "typical_error" and "tested". */
void set_model(json_t *object, const ModelLabel *model);

/* Such as "memory-bound: the bandwidth of DRAM decides the time". */
const char *bound_meaning(Bound bound);

/* Its name in JSON, and its name in text. */
const char *bound_name(Bound bound);
const char *bound_label(Bound bound);

/* "add<<<4, (16, 16)>>>". The caller frees it. */
char *member_text(const GroupMember *member);

/* A line for each launch, with its time and any label. In a loop, or in a group that is too long
 * for that, the launches of one kernel share a line. `labels` may be NULL. */
void text_member_times(Terminal *terminal, const GroupMember *members, const char *const *labels,
                       guint count);

/* "kernel", "grid", "block" and "shared_bytes". */
void set_member(json_t *object, const GroupMember *member);
void set_counters(json_t *object, const guint64 *counts);
void set_occupancy(json_t *object, const Occupancy *occupancy);
void set_timing(json_t *object, const Timing *timing);

/* The one limit to name: the first of those that allow the fewest blocks. */
const char *occupancy_limit_label(const Occupancy *occupancy);

/* What to try, in sentences. The caller frees it. */
char *suggestion_text(const Suggestion *suggestion, Bound bound);

/* "L2 cache, 88% in use" or "memory latency". The caller frees it. */
char *bound_text(const Estimate *estimate);

/* The estimate, the problems in words, and the change from a related profile. */
void text_review(Terminal *terminal, const ProfileReview *review);
void set_review(json_t *object, const ProfileReview *review);
