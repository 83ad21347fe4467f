/* Turns a buffer into a frame, with a context from a small pool. It never waits for one. */
#pragma once

#include <stdbool.h>
#include <sys/uio.h>

typedef bool compress_sink(void *context, struct iovec head, struct iovec body);

/* Hands `sink` the frame, which is `head` then `body`, and returns its answer. `size` is at
 * most LOG_MAX_BUFFER. Signals must be blocked. */
bool compress_frame(const void *bytes, size_t size, compress_sink *sink, void *context);
