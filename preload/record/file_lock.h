/* flock and fcntl locks. They belong to the process, and show in the hands of the thread that took
 * them. All of these are called outside the recorder. */
#pragma once

#include <fcntl.h>

#include "record/acquire.h"

enum file_lock_scheme { FILE_LOCK_WHOLE, FILE_LOCK_OF_PROCESS, FILE_LOCK_OF_DESCRIPTION };

struct file_range {
    uint64_t file; /* 0 if the call is not being recorded */
    uint64_t start, end;
    int fd;
    enum file_lock_scheme scheme;
};

/* `request` may be the host's bad pointer; it is NULL for FILE_LOCK_WHOLE. */
struct file_range file_lock_range(int fd, enum file_lock_scheme scheme,
                                  const struct flock *request);

void file_lock_begin(struct acquire *acquire, struct file_range range, enum call call,
                     unsigned flags, struct caller caller);
/* For a whole-file lock, call it only once a try has failed. */
void file_lock_wait(struct acquire *acquire, struct file_range range);
void file_lock_end(struct acquire *acquire, struct file_range range, enum acquire_outcome outcome);

void file_lock_release(struct file_range range, struct caller caller);
/* These descriptors are about to be closed. */
void file_lock_close(unsigned first, unsigned last, struct caller caller);
