#include "analysis/selection.h"

static bool lock_is_selected(const void *row)
{
    return row && ((const struct lock *)row)->selected;
}

static bool pin_is_selected(const void *row)
{
    return lock_is_selected(((const struct pin *)row)->lock);
}

static bool finding_is_selected(const void *row)
{
    const struct finding *finding = row;
    EACH_POINTER (const struct lock, lock, finding->locks) {
        if (lock->selected)
            return true;
    }
    return !finding->locks->len;
}

static void keep(GPtrArray *rows, bool (*is_selected)(const void *))
{
    unsigned kept = 0;
    EACH_POINTER (void, row, rows) {
        if (is_selected(row))
            rows->pdata[kept++] = row;
    }
    g_ptr_array_set_size(rows, (int)kept);
}

bool selection_by_lock(struct profile *profile, const char *pattern, GError **error)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, 0, 0, error);
    if (!regex) {
        g_prefix_error(error, "--lock: ");
        return false;
    }
    EACH_POINTER (struct lock, lock, profile->locks)
        lock->selected = g_regex_match(regex, lock->name, 0, NULL);
    keep(profile->locks, lock_is_selected);
    keep(profile->pins, pin_is_selected);
    keep(profile->findings, finding_is_selected);
    if (!profile->filters.lock)
        profile->filters.lock = profile_intern(profile, pattern);
    return true;
}
