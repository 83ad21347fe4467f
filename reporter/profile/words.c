#include "profile/words.h"

#include <glib.h>
#include <inttypes.h>
#include <stdio.h>

#include "profile/timing.h"

G_GNUC_PRINTF(1, 2) static struct words words_printf(const char *format, ...)
{
    struct words words;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words.text, sizeof words.text, format, arguments);
    va_end(arguments);
    return words;
}

struct words words_duration(uint64_t ns)
{
    /* Each limit is just short of the value that would round up to the next unit. */
    static const struct {
        const char *name;
        double ns;
        double limit;
    } units[] = {{"us", 1e3, 999.5}, {"ms", 1e6, 999.5}, {"s", 1e9, 599.5}, {"min", 6e10, 599.5}};

    if (ns == FIGURE_UNKNOWN)
        return words_printf("-");
    if (ns < 1000)
        return words_printf("%" PRIu64 " ns", ns);
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        double value = (double)ns / units[i].ns;
        if (value < units[i].limit)
            return words_printf("%.*f %s", value < 9.95, value, units[i].name);
    }
    return words_printf("%.0f h", (double)ns / 3.6e12);
}

struct words words_count(uint64_t count)
{
    if (count == FIGURE_UNKNOWN)
        return words_printf("-");
    if (count < 1000)
        return words_printf("%" PRIu64, count);
    return words_printf("%s,%03" PRIu64, COUNT(count / 1000), count % 1000);
}

struct words words_counted(uint64_t count, const char *singular, const char *plural)
{
    return words_printf("%s %s", COUNT(count), count == 1 ? singular : plural);
}

struct words words_share(uint64_t part, uint64_t whole)
{
    double percent = whole ? 100.0 * (double)part / (double)whole : 0;
    if (percent > 0 && percent < 1)
        return words_printf("<1%%");
    return words_printf("%.0f%%", percent);
}
