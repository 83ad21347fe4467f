#include "analysis/gaps.h"

#include "profile/words.h"

void gaps_add_one(struct verdict *verdict, const char *id, const char *title, const char *message,
                  const char *fix)
{
    verdict_add(verdict, (struct verdict_item){.outcome = OUTCOME_INCOMPLETE,
                                               .id = id,
                                               .kind = "recording",
                                               .label = "missing data",
                                               .title = title,
                                               .message = message,
                                               .fix = fix});
}

/* The first selected process with one of `flags`, or NULL. */
static const struct process *find_flagged(const struct profile *profile, uint32_t flags)
{
    EACH_POINTER (const struct process, process, profile->processes) {
        if (process->selected && process->flags & flags)
            return process;
    }
    return NULL;
}

static void add_lost_events(struct verdict *verdict, struct profile *profile)
{
    if (profile->dropped_events)
        gaps_add_one(verdict, "dropped", "events were dropped",
                     profile_printf(profile, "The recording lost %s, which could hide a pin.",
                                    COUNTED(profile->dropped_events, "event", "events")),
                     find_flagged(profile, LOG_PROCESS_AT_MAX_SIZE)
                         ? "Raise LOCKPROF_MAX_SIZE, or run a shorter test."
                         : "Give LOCKPROF_DIR a disk with room, and no file size limit.");

    const struct process *stopped = find_flagged(profile, LOG_PROCESS_STOPPED);
    if (stopped)
        gaps_add_one(verdict, "stopped", "recording stopped early",
                     profile_printf(profile, "Recording stopped before %s (pid %u) ended.",
                                    stopped->executable, stopped->pid),
                     "The summary of this run says why. --pid checks another process alone.");
}

static void add_lost_logs(struct verdict *verdict, struct profile *profile)
{
    EACH_POINTER (const struct run, run, profile->runs) {
        if (run->lost_processes)
            gaps_add_one(verdict, "lost-processes", "processes were not recorded",
                         profile_printf(profile, "%s: %s found no room in the log.", run->path,
                                        COUNTED(run->lost_processes, "process", "processes")),
                         "Give LOCKPROF_DIR a disk with room, and no file size limit.");
        if (run->damaged)
            gaps_add_one(verdict, "damaged", "the recording is damaged",
                         profile_printf(profile, "%s: part of it cannot be read.", run->path),
                         "Record it again, or copy the whole folder once the program has ended.");
    }
}

static bool selects_a_thread(const struct profile *profile)
{
    EACH_POINTER (const struct thread, thread, profile->threads) {
        if (thread->selected)
            return true;
    }
    return false;
}

/* A mistyped filter would otherwise pass for ever. */
static const char *find_empty_filter(const struct profile *profile)
{
    const struct filters *filters = &profile->filters;
    if (filters->pid && !filters->thread && !selects_a_thread(profile))
        return "--pid selects no thread";
    if (filters->thread && !selects_a_thread(profile))
        return "--thread selects no thread";
    if ((filters->from_ns || filters->to_ns) && !profile->duration_ns)
        return "--from and --to select no time";
    if (filters->lock && !profile->locks->len)
        return "--lock selects no lock";
    return NULL;
}

void gaps_add(struct verdict *verdict, struct profile *profile)
{
    add_lost_events(verdict, profile);
    add_lost_logs(verdict, profile);
    if (!profile->processes->len) {
        gaps_add_one(verdict, "empty", "no process was recorded", "No process was recorded.",
                     "Run the program with lockprof, which says why it cannot be profiled.");
        return;
    }
    const char *empty = find_empty_filter(profile);
    if (empty)
        gaps_add_one(verdict, "filters", empty,
                     profile_printf(profile, "%s, so nothing was checked.", empty),
                     "Run lockprof-report without filters to see what the run has.");
}
