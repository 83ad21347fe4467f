/* The records of a JVM, which any thread may write about any other. */
#pragma once

#include "load/loader.h"

#define JAVA_EVENT_RECORDS \
    (RECORD_BIT(LOG_JAVA_WAIT) | RECORD_BIT(LOG_JAVA_HOLD) | RECORD_BIT(LOG_SIGHTING))

void java_reader_add_wait(struct process_loader *loader, const struct record *record);
void java_reader_add_hold(struct process_loader *loader, const struct record *record);
void java_reader_add_sighting(struct process_loader *loader, const struct record *record);
/* After the process's last record. */
void java_reader_finish(struct process_loader *loader);
