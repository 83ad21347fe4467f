/* Completes the present state of Java's threads with the watchdog's sightings that still hold. */
#pragma once

#include "load/loader.h"

struct java_sightings *java_sightings_new(struct process_loader *loader);
void java_sightings_add(struct java_sightings *sightings, const struct record *record);

/* Finished events, which put an end to what was sighted. */
void java_sightings_note_wait(struct java_sightings *sightings, const struct wait_event *wait);
void java_sightings_note_hold(struct java_sightings *sightings, const struct hold_event *hold);

/* Also frees it. */
void java_sightings_finish(struct java_sightings *sightings);
