#include "analysis/ignore.h"

#include <string.h>

static bool matches(GPatternSpec *pattern, const char *text)
{
    return text && g_pattern_spec_match_string(pattern, text);
}

/* Where the build ran is no part of a file's name, so the pattern may start after any slash. */
static bool matches_path(GPatternSpec *pattern, const char *path)
{
    while (path && !matches(pattern, path)) {
        path = strchr(path, '/');
        if (path)
            path++;
    }
    return path != NULL;
}

static bool frame_matches(const struct ignore_condition *condition, const struct frame *frame)
{
    if (condition->field == IGNORE_FILE)
        return matches_path(condition->pattern, frame->file);
    if (condition->field == IGNORE_MODULE)
        return matches(condition->pattern, frame->module);
    return matches(condition->pattern, frame->name) ||
           matches(condition->pattern, frame->short_name);
}

static bool any_frame_matches(const struct ignore_condition *condition,
                              const struct verdict_item *item)
{
    EACH_VALUE (const struct evidence, evidence, item->evidence) {
        for (uint32_t index = 0; index < evidence->stack->depth; index++) {
            if (frame_matches(condition, evidence->stack->frames[index]))
                return true;
        }
    }
    return false;
}

static bool any_lock_matches(GPatternSpec *pattern, const struct verdict_item *item)
{
    EACH_POINTER (const struct lock, lock, item->locks) {
        if (matches(pattern, lock->name))
            return true;
    }
    return false;
}

static bool condition_holds(const struct ignore_condition *condition,
                            const struct verdict_item *item)
{
    GPatternSpec *pattern = condition->pattern;
    switch (condition->field) {
    case IGNORE_ID:
        return matches(pattern, item->id);
    case IGNORE_KIND:
        return matches(pattern, item->kind);
    case IGNORE_MESSAGE:
        return matches(pattern, item->message);
    case IGNORE_LOCK:
        return any_lock_matches(pattern, item);
    case IGNORE_CALL:
        return item->pin && matches(pattern, call_name(item->pin->call));
    case IGNORE_PEER:
        return item->pin && matches(pattern, item->pin->peer);
    default:
        return any_frame_matches(condition, item);
    }
}

static bool entry_matches(const struct ignore_entry *entry, const struct verdict_item *item)
{
    /* Accepting a lock's pins must not also hide a deadlock on it. */
    bool names_the_kind = item->pin != NULL;
    EACH_VALUE (const struct ignore_condition, condition, entry->conditions) {
        if (!condition_holds(condition, item))
            return false;
        names_the_kind |= condition->field == IGNORE_ID || condition->field == IGNORE_KIND;
    }
    return names_the_kind;
}

void ignore_apply(struct verdict *verdict, struct profile *profile, const GPtrArray *entries)
{
    EACH_POINTER (const struct ignore_entry, entry, entries) {
        const char *why = profile_printf(profile, "%s: %s", entry->place, entry->reason);
        bool used = false;
        EACH_POINTER (struct verdict_item, item, verdict->items) {
            if (!entry_matches(entry, item))
                continue;
            used = true;
            if (item->outcome != OUTCOME_IGNORED)
                item->why = why;
            item->outcome = OUTCOME_IGNORED;
        }
        if (!used)
            g_ptr_array_add(verdict->notes,
                            (void *)profile_printf(profile, "%s: this entry matches nothing: %s",
                                                   entry->place, entry->text));
    }
}
