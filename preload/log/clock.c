#include "log/clock.h"

#include <string.h>

#include "host/sys.h"

/* A reading is good to some 30 ns, so this long gives the rate to about 0.02%. */
enum { CALIBRATION_NS = 150000, READINGS = 5 };

struct reading {
    uint64_t ticks, ns;
};

static uint64_t read_ns(clockid_t id)
{
    struct timespec now;
    clock_gettime(id, &now);
    return log_timespec_ns(now);
}

/* The tightest of a few, since any one may be interrupted. */
static struct reading read_both(void)
{
    struct reading best = {0};
    uint64_t best_width = UINT64_MAX;
    for (int i = 0; i < READINGS; i++) {
        uint64_t before = arch_ticks();
        uint64_t ns = read_ns(CLOCK_MONOTONIC);
        uint64_t width = arch_ticks() - before;
        if (width < best_width) {
            best_width = width;
            best = (struct reading){before + width / 2, ns};
        }
    }
    return best;
}

void clock_begin(struct log_clock *clock)
{
    struct reading start = read_both();
    *clock = (struct log_clock){.start_ticks = start.ticks,
                                .start_monotonic_ns = start.ns,
                                .start_realtime_ns = read_ns(CLOCK_REALTIME)};
}

void clock_calibrate(struct log_clock *clock)
{
    char source[32];
    sys_read_file("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
                  sizeof source);
    if (strcmp(source, ARCH_CLOCK_SOURCE "\n") != 0)
        return;
    struct reading end = read_both();
    /* The bound is for a host whose clock a test tool has frozen. */
    for (int i = 0; i < CALIBRATION_NS / 50; i++) {
        if (end.ns - clock->start_monotonic_ns >= CALIBRATION_NS)
            break;
        end = read_both();
    }
    clock->ns_per_tick_q32 = ((unsigned __int128)(end.ns - clock->start_monotonic_ns) << 32) /
                             (end.ticks - clock->start_ticks);
}
