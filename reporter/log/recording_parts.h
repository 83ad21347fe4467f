/* What the files of this folder ask of each other. */
#pragma once

#include "log/recording.h"

/* Returns how many bytes there were. */
size_t recording_read(struct recording *recording, void *to, size_t size, uint64_t offset);

/* Fills `processes`. */
void chunks_read(struct recording *recording);

/* NULL if the slot is cut off. */
struct slot_copy *slot_copy_new(struct recording *recording, uint64_t offset);
void slot_copy_free(struct slot_copy *copy);
/* Visits its counters, tallies, burst and spin, less what `last` has already moved out. */
void slot_copy_visit_state(struct recording *recording, const struct slot_copy *copy,
                           const struct record_visitor *visitor, struct record_last last);

void stream_visit(struct recording *recording, const struct slot_copy *slot,
                  const struct record_visitor *visitor, struct record_last *last);
void stream_reader_free(struct stream_reader *reader);
