/* The summary: findings first, then tables, then what was and was not seen. */
#include "output/summary_tables.h"
#include "output/text.h"
#include "profile/words.h"

enum { LATENT_LOCKS = 2, STILL_BLOCKED_NS = 500000000 };

static bool found_something(const struct profile *profile)
{
    return profile->findings->len > 0 &&
           ((const struct finding *)profile->findings->pdata[0])->severity != SEVERITY_NOTE;
}

/* Start-up code can have dozens of latent pins. Unless more is asked for, the worst under each of a
 * few locks speak for them, and the table has the rest. */
static bool repeats_latent_pin(GHashTable *locks, const struct finding *finding, uint64_t top)
{
    return top <= TEXT_DEFAULT_TOP && finding->pin && finding->pin->latent &&
           (g_hash_table_size(locks) >= LATENT_LOCKS ||
            !g_hash_table_add(locks, finding->pin->lock));
}

static void print_findings(const struct terminal *terminal, const struct profile *profile,
                           uint64_t top)
{
    g_autoptr(GHashTable) latent_locks = g_hash_table_new(NULL, NULL);
    uint64_t warnings = 0, shown = 0;
    EACH_POINTER (const struct finding, finding, profile->findings) {
        if (finding->severity == SEVERITY_ERROR)
            text_print_finding(terminal, finding);
        if (finding->severity != SEVERITY_WARNING)
            continue;
        warnings++;
        if (shown < top && !repeats_latent_pin(latent_locks, finding, top)) {
            text_print_finding(terminal, finding);
            shown++;
        }
    }
    if (shown < warnings) {
        terminal_paragraph(terminal, STYLE_DIM, 0,
                           "... and %s; --top %" G_GUINT64_FORMAT " shows all.",
                           COUNTED(warnings - shown, "more warning", "more warnings"),
                           MAX(warnings, TEXT_DEFAULT_TOP + 1));
        terminal_newline(terminal);
    }
    /* Silence must not pass for health, so no blind spot is cut. */
    EACH_POINTER (const struct finding, finding, profile->findings)
        if (finding->severity == SEVERITY_NOTE)
            text_print_finding(terminal, finding);
}

static char *describe_processes(const struct profile *profile)
{
    uint64_t count = 0, states[PROCESS_KILLED + 1] = {0};
    const struct process *first = NULL;
    EACH_POINTER (const struct process, process, profile->processes) {
        if (!process->selected || process->execed)
            continue;
        first = first ? first : process;
        count++;
        states[process->state]++;
    }
    GString *text = g_string_new(NULL);
    g_autofree char *name = first ? g_path_get_basename(first->command) : NULL;
    if (count == 1)
        g_string_printf(text, "%s (pid %u, %s)", name, first->pid,
                        process_state_name(first->state));
    else
        g_string_assign(text, COUNTED(count, "process", "processes"));
    for (int state = PROCESS_RUNNING; count > 1 && state <= PROCESS_KILLED; state++)
        if (states[state])
            g_string_append_printf(text, " (%s %s)", COUNT(states[state]),
                                   process_state_name(state));
    return g_string_free(text, FALSE);
}

static void print_seen(const struct terminal *terminal, const struct profile *profile)
{
    uint64_t threads = 0, acquisitions = 0, waits = 0, blocks = 0;
    EACH_POINTER (const struct thread, thread, profile->threads)
        threads += thread->selected && !thread->process->execed;
    EACH_POINTER (const struct lock, lock, profile->locks) {
        acquisitions += lock->acquisitions == FIGURE_UNKNOWN ? 0 : lock->acquisitions;
        waits += lock->wait.count;
    }
    EACH_POINTER (const struct block, block, profile->blocks)
        blocks += block->timing.count;
    EACH_POINTER (const struct pin, pin, profile->pins)
        blocks += pin->timing.count;
    bool has_java = false;
    EACH_POINTER (const struct process, process, profile->processes)
        has_java |= process->flags & LOG_PROCESS_JAVA;
    /* The JVM does not count its acquisitions. */
    g_autofree char *acquired =
        has_java ? g_strdup("")
                 : g_strdup_printf("%s, ", COUNTED(acquisitions, "acquisition", "acquisitions"));
    g_autofree char *processes = describe_processes(profile);
    terminal_paragraph(
        terminal, STYLE_PLAIN, 0, "Seen: %s of %s; %s, %s, %s%s, %s.",
        DURATION(profile->duration_ns), processes, COUNTED(threads, "thread", "threads"),
        COUNTED(profile->locks->len, "lock", "locks"), acquired, COUNTED(waits, "wait", "waits"),
        COUNTED(blocks, "blocking call", "blocking calls"));
}

/* The module of a line that the worst finding points at and cannot name, or NULL. */
static const char *unnamed_module(const struct profile *profile)
{
    if (profile->findings->len == 0)
        return NULL;
    const struct finding *worst = profile->findings->pdata[0];
    EACH_VALUE (const struct evidence, evidence, worst->evidence) {
        const struct frame *site = stack_site(evidence->stack);
        if (site && !site->function && site->module && !site->runtime)
            return site->module;
    }
    return NULL;
}

/* A thread that waits for ever on a silent peer is no finding, but must not pass for health. */
static void print_still_blocked(const struct terminal *terminal, const struct profile *profile)
{
    uint64_t count = 0;
    const struct activity *longest = NULL;
    EACH_POINTER (const struct thread, thread, profile->threads) {
        const struct activity *activity = &thread->activity;
        if (!thread->selected || thread->process->state == PROCESS_EXITED || activity->idle ||
            activity->call == CALL_NONE || activity->for_ns < STILL_BLOCKED_NS)
            continue;
        count++;
        longest = longest && longest->for_ns >= activity->for_ns ? longest : activity;
    }
    if (longest)
        terminal_paragraph(terminal, STYLE_YELLOW, 0,
                           "Still blocked at the end: %s, for up to %s, in %s() from %s. "
                           "'lockprof-report threads' shows each.",
                           COUNTED(count, "thread", "threads"), DURATION(longest->for_ns),
                           call_name(longest->call), stack_site_text(longest->stack));
}

static void print_caveats(const struct terminal *terminal, const struct profile *profile)
{
    const char *module = unnamed_module(profile);
    if (module)
        terminal_paragraph(terminal, STYLE_PLAIN, 0,
                           "For names in place of offsets, install the debug symbols of %s or give "
                           "--debug-dir, and report again; there is no need to record again.",
                           module);
    if (profile->filters.from_ns || profile->filters.to_ns)
        terminal_paragraph(terminal, STYLE_PLAIN, 0,
                           "Acquisitions, hold times and short blocks are totals for the whole "
                           "run: --from and --to do not cut them.");
    if (profile->dropped_events)
        terminal_paragraph(terminal, STYLE_YELLOW, 0,
                           "Lost: %s, so pins and blame may be missing. Raise LOCKPROF_MAX_SIZE, "
                           "or free disk space.",
                           COUNTED(profile->dropped_events, "event", "events"));
    if (!found_something(profile))
        terminal_paragraph(terminal, STYLE_DIM, 0,
                           "Not seen: glibc's own locks (malloc, stdio), atomics and home-made "
                           "spin locks, and futex calls made without libc (Go, OpenMP).");
}

/* Doubt must not pass for health. */
static void print_doubts(const struct terminal *terminal, const struct profile *profile)
{
    EACH_POINTER (const struct lock, lock, profile->locks) {
        if (!lock->maybe_preempted)
            continue;
        terminal_paragraph(terminal, STYLE_PLAIN, 0,
                           "Threads waited %s for %s, but the cores were overloaded, which alone "
                           "could explain it. To be sure, record again with cores to spare.",
                           DURATION(lock->wait.total_ns), lock->name);
        return;
    }
}

void text_print_summary(const struct terminal *terminal, const struct profile *profile,
                        uint64_t top)
{
    const struct filters *filters = &profile->filters;
    bool filtered = filters->lock || filters->thread || filters->pid || filters->from_ns ||
                    filters->to_ns || filters->min_pin_ns;
    if (!found_something(profile)) {
        terminal_paragraph(terminal, STYLE_GREEN, 0,
                           "Nothing found%s: no pin, contention, stall, deadlock or misuse%s.",
                           filtered ? " within the filters" : "",
                           profile->pins->len ? " that matters" : "");
        print_doubts(terminal, profile);
        terminal_newline(terminal);
    }
    print_findings(terminal, profile, top);
    summary_print_pins(terminal, profile, top);
    summary_print_locks(terminal, profile, top);
    summary_print_blocks(terminal, profile, top);
    print_seen(terminal, profile);
    print_still_blocked(terminal, profile);
    print_caveats(terminal, profile);
}
