#include "analysis/verdict.h"

#include <string.h>

#include "profile/words.h"

static void item_free(void *data)
{
    struct verdict_item *item = data;
    g_ptr_array_unref(item->locks);
    g_array_unref(item->evidence);
    g_free(item);
}

struct verdict *verdict_new(void)
{
    struct verdict *verdict = g_new0(struct verdict, 1);
    verdict->items = g_ptr_array_new_with_free_func(item_free);
    verdict->notes = g_ptr_array_new();
    return verdict;
}

void verdict_free(struct verdict *verdict)
{
    g_ptr_array_unref(verdict->items);
    g_ptr_array_unref(verdict->notes);
    g_free(verdict);
}

struct verdict_item *verdict_add(struct verdict *verdict, struct verdict_item item)
{
    item.locks = g_ptr_array_new();
    item.evidence = g_array_new(false, false, sizeof(struct evidence));
    struct verdict_item *added = g_memdup2(&item, sizeof item);
    g_ptr_array_add(verdict->items, added);
    return added;
}

static int by_outcome(const void *one, const void *other)
{
    return (int)(*(struct verdict_item *const *)one)->outcome -
           (int)(*(struct verdict_item *const *)other)->outcome;
}

void verdict_finish(struct verdict *verdict)
{
    g_ptr_array_sort(verdict->items, by_outcome);
    EACH_POINTER (const struct verdict_item, item, verdict->items)
        verdict->counts[item->outcome]++;
}

bool verdict_is_complete(const struct verdict *verdict)
{
    EACH_POINTER (const struct verdict_item, item, verdict->items) {
        if (item->outcome == OUTCOME_INCOMPLETE)
            return false;
    }
    return true;
}

bool verdict_item_stops(const struct verdict_item *item)
{
    return item->outcome <= OUTCOME_INCOMPLETE;
}

enum outcome_kind verdict_result(const struct verdict *verdict)
{
    if (verdict->counts[OUTCOME_FAILED])
        return OUTCOME_FAILED;
    return verdict->counts[OUTCOME_INCOMPLETE] ? OUTCOME_INCOMPLETE : OUTCOME_COUNT;
}

const char *outcome_name(enum outcome_kind outcome)
{
    static const char *const names[OUTCOME_COUNT] = {
        [OUTCOME_FAILED] = "failed", [OUTCOME_INCOMPLETE] = "incomplete",
        [OUTCOME_FIXED] = "fixed",   [OUTCOME_ALLOWED] = "allowed",
        [OUTCOME_KNOWN] = "known",   [OUTCOME_IGNORED] = "ignored",
    };
    return names[outcome];
}

static unsigned count_failures(const struct verdict *verdict, const char *label)
{
    unsigned count = 0;
    EACH_POINTER (const struct verdict_item, item, verdict->items)
        count += item->outcome == OUTCOME_FAILED && strcmp(item->label, label) == 0;
    return count;
}

static void append_failures(GString *text, const struct verdict *verdict)
{
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_POINTER (const struct verdict_item, item, verdict->items) {
        if (item->outcome != OUTCOME_FAILED || !g_hash_table_add(listed, (void *)item->label))
            continue;
        unsigned count = count_failures(verdict, item->label);
        g_string_append_printf(text, "%s%s %s%s", g_hash_table_size(listed) > 1 ? ", " : "",
                               COUNT(count), item->label, count == 1 ? "" : "s");
    }
}

char *verdict_headline(const struct verdict *verdict)
{
    GString *text = g_string_new(NULL);
    switch (verdict_result(verdict)) {
    case OUTCOME_FAILED:
        g_string_append(text, "failed: ");
        append_failures(text, verdict);
        break;
    case OUTCOME_INCOMPLETE:
        g_string_append(text, "cannot pass: data is missing");
        break;
    default:
        g_string_append(text, "passed");
    }

    size_t plain = text->len;
    for (enum outcome_kind outcome = OUTCOME_FIXED; outcome < OUTCOME_COUNT; outcome++) {
        if (verdict->counts[outcome])
            g_string_append_printf(text, "%s%s %s", text->len == plain ? " (" : ", ",
                                   COUNT(verdict->counts[outcome]), outcome_name(outcome));
    }
    if (text->len > plain)
        g_string_append_c(text, ')');
    return g_string_free(text, false);
}

const struct frame *verdict_item_site(const struct verdict_item *item)
{
    if (!item->evidence->len)
        return NULL;
    return stack_site(g_array_index(item->evidence, struct evidence, 0).stack);
}
