/* What was recorded, and whatever limits the figures. */
#include "output/page/page.h"

enum { MOST_WARNINGS = 10 };

/* That with most threads: the first process is often a shell or another launcher. */
static const char *main_command(const struct profile *profile)
{
    const struct process *chosen = NULL;
    EACH_POINTER (const struct process, process, profile->processes)
        if (process->selected &&
            (!chosen || chosen->execed || process->threads->len > chosen->threads->len))
            chosen = process;
    return chosen ? chosen->command : "no process";
}

static void write_command(FILE *file, const struct profile *profile)
{
    const char *command = main_command(profile);
    const char *folder_end = command[strcspn(command, " ")] ? NULL : strrchr(command, '/');
    markup(file, "%s", folder_end ? folder_end + 1 : command);
}

void page_write_title(const struct page *page)
{
    write_command(page->file, page->profile);
    fputs(page->before ? " · lockprof comparison" : " · lockprof", page->file);
}

static void write_filters(FILE *file, const struct filters *filters)
{
    if (filters->lock)
        markup(file, " · only locks that match <code>%s</code>", filters->lock);
    if (filters->thread)
        markup(file, " · only threads that match <code>%s</code>", filters->thread);
    if (filters->pid)
        markup(file, " · only process %" G_GUINT64_FORMAT, filters->pid);
    if (filters->from_ns)
        markup(file, " · from %s", DURATION(filters->from_ns));
    if (filters->to_ns)
        markup(file, " · up to %s", DURATION(filters->to_ns));
    if (filters->min_pin_ns)
        markup(file, " · pins of %s or more", DURATION(filters->min_pin_ns));
}

static void write_facts(FILE *file, const struct profile *profile)
{
    uint64_t threads = 0, processes = 0, in_state[PROCESS_KILLED + 1] = {0};
    EACH_POINTER (const struct thread, thread, profile->threads)
        threads += thread->selected;
    EACH_POINTER (const struct process, process, profile->processes) {
        processes += process->selected && !process->execed;
        in_state[process->state] += process->selected;
    }
    markup(file, "<p class=\"facts\">%s", DURATION(profile->duration_ns));
    if (profile->runs->len > 1)
        markup(file, " · %s runs", COUNT(profile->runs->len));
    if (processes > 1)
        markup(file, " · %s processes", COUNT(processes));
    markup(file, " · %s", COUNTED(threads, "thread", "threads"));
    markup(file, " · %s", COUNTED(profile->locks->len, "lock", "locks"));
    for (enum process_state state = PROCESS_RUNNING; state <= PROCESS_KILLED; state++)
        if (in_state[state])
            markup(file, " · %s %s", COUNTED(in_state[state], "process", "processes"),
                   process_state_name(state));
    write_filters(file, &profile->filters);
    fputs("</p>\n", file);
}

static void write_warnings(FILE *file, const struct profile *profile)
{
    if (profile->dropped_events)
        markup(file, "<p class=\"caution\">%s dropped, so the figures are too low.</p>\n",
               COUNTED(profile->dropped_events, "event was", "events were"));
    for (guint i = 0; i < MIN(profile->warnings->len, MOST_WARNINGS); i++)
        markup(file, "<p class=\"caution\">%s</p>\n", (const char *)profile->warnings->pdata[i]);
    if (profile->warnings->len > MOST_WARNINGS)
        markup(file, "<p class=\"caution\">And %s.</p>\n",
               COUNTED(profile->warnings->len - MOST_WARNINGS, "more warning", "more warnings"));
}

static void write_compared(const struct page *page)
{
    FILE *file = page->file;
    fputs("<p class=\"facts\">Before: <code>", file);
    write_command(file, page->before);
    markup(file, "</code>, %s. After: <code>", DURATION(page->before->duration_ns));
    write_command(file, page->profile);
    markup(file, "</code>, %s. Red is more time than before, and blue is less.",
           DURATION(page->profile->duration_ns));
    if (page->before_scale != 1)
        markup(file, " The times before are multiplied by %.3g, to compare like with like.",
               page->before_scale);
    fputs("</p>\n", file);
    write_warnings(file, page->before);
}

void page_write_header(const struct page *page)
{
    fputs("<h1>", page->file);
    write_command(page->file, page->profile);
    fputs("</h1>\n", page->file);
    if (page->before)
        write_compared(page);
    else
        write_facts(page->file, page->profile);
    write_warnings(page->file, page->profile);
}
