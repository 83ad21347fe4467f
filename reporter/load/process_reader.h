/* Reads one process of a log into the profile: first its definitions, then all that uses them. */
#pragma once

#include "load/loader.h"

void process_reader_read(struct run_loader *run, const struct process_copy *copy);
