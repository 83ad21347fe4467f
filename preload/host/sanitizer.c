#include "host/sanitizer.h"

#include "host/compiler.h"

/* gcc's AddressSanitizer stops a program in which another library comes before it, lest that one
 * replace malloc. The shim does not. */
EXPORT const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}

/* Null unless ThreadSanitizer is there. It ignores reads along with writes. */
typedef void annotation(const char *file, int line);
extern __attribute__((weak)) annotation AnnotateIgnoreSyncBegin, AnnotateIgnoreSyncEnd,
    AnnotateIgnoreWritesBegin, AnnotateIgnoreWritesEnd;

static void annotate(annotation *function)
{
    if (function)
        function(__FILE__, __LINE__);
}

void sanitizer_look_away(void)
{
    annotate(AnnotateIgnoreSyncBegin);
    annotate(AnnotateIgnoreWritesBegin);
}

void sanitizer_look_again(void)
{
    annotate(AnnotateIgnoreWritesEnd);
    annotate(AnnotateIgnoreSyncEnd);
}
