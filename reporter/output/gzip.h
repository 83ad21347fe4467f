/* Compression for the page's data and for pprof. */
#pragma once

#include <glib.h>

GBytes *gzip_compress(const void *data, size_t size);
