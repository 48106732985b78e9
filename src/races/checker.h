/* Finds accesses to the same memory that nothing orders, whichever happened to run first. With
 * several workers it also stops the run if the order of blocks could have changed the result. */
#pragma once

#include "observe/report.h"
#include "races/ordering.h"

/* What all workers share, and what one attempt at a launch hands to the next. */
typedef struct RaceChecker RaceChecker;

RaceChecker *race_checker_new(const SiteTable *table);
void race_checker_free(RaceChecker *checker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaceChecker, race_checker_free)

/* Forgets the last attempt, and watches the regions that this one may write. */
void race_checker_begin(RaceChecker *checker, Run *run);

Observer *race_observer_new(RaceChecker *checker, Report *report);

/* What a race observer knows of the order of one block's threads. */
Ordering *race_observer_ordering(Observer *observer, const Block *block);

/* Once the run is over. */
WriteMap *race_checker_take_writers(RaceChecker *checker, const Region *region);
