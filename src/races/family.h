/* Finds races between the grids that descend from one launch: a parent and its child, or two
 * children. The grids run one after another, each followed by its own descendants, on one thread.
 *
 * A child comes after what its launching thread had seen, and after the earlier work of its
 * stream, with all of that work's descendants. A tail launch comes after the whole parent and its
 * other children. */
#pragma once

#include "observe/report.h"
#include "races/sites.h"
#include "sim/device-runtime.h"

typedef struct FamilyChecker FamilyChecker;

FamilyChecker *family_checker_new(Report *report);
void family_checker_free(FamilyChecker *checker);

/* Adds an observer to the next grid's run. `depth` is 0, and `child` NULL, for the host's launch.
 * `races` is the run's race observer, or NULL. `child` must last as long as its parent has
 * children to run, and the parent's run as long as it has children that are not tail launches. */
void family_checker_observe(FamilyChecker *checker, Run *run, const SiteTable *sites,
                            Observer *races, const ChildGrid *child, guint depth);
