#include "analysis/verdict_items.h"

#include "profile/words.h"

enum { MAX_TITLE_LOCKS = 3 };

static void add_evidence(struct verdict_item *item, const char *label, const struct stack *stack)
{
    struct evidence evidence = {label, stack};
    if (stack->depth)
        g_array_append_val(item->evidence, evidence);
}

const char *verdict_pin_title(struct profile *profile, const struct pin *pin)
{
    const struct frame *site = stack_site(pin->stack);
    const char *place = site ? site->short_name : "an unknown place";
    if (pin->kind == PIN_CARRIER)
        return profile_printf(profile, "carrier thread blocked by %s() in %s%s%s",
                              call_name(pin->call), place, pin->lock ? " under " : "",
                              pin->lock ? pin->lock->name : "");
    return profile_printf(profile, "%s held across %s() in %s", pin->lock->name,
                          call_name(pin->call), place);
}

struct verdict_item *verdict_add_pin(struct verdict *verdict, struct profile *profile,
                                     const struct pin *pin, const struct finding *finding)
{
    struct verdict_item *item = verdict_add(
        verdict, (struct verdict_item){.id = pin->id, .kind = "pin", .label = "pin", .pin = pin});
    item->title = verdict_pin_title(profile, pin);
    item->message = finding ? finding->message
                            : profile_printf(profile, "%s, %s (median %s).", item->title,
                                             COUNTED(pin->timing.count, "time", "times"),
                                             DURATION(pin->timing.p50_ns));
    item->fix = finding ? finding->fix : NULL;
    if (pin->lock)
        g_ptr_array_add(item->locks, pin->lock);
    add_evidence(item, profile_printf(profile, "blocked in %s", call_name(pin->call)), pin->stack);
    add_evidence(item, "locked in", pin->acquired_at);
    return item;
}

static const char *finding_title(struct profile *profile, const struct finding *finding)
{
    if (!finding->locks->len && !finding->evidence->len)
        return finding->message;
    g_autoptr(GString) title = g_string_new(finding_kind_name(finding->kind));
    for (unsigned index = 0; index < MIN(finding->locks->len, MAX_TITLE_LOCKS); index++) {
        const struct lock *lock = finding->locks->pdata[index];
        g_string_append_printf(title, "%s%s", index ? ", " : " on ", lock->name);
    }
    if (!finding->locks->len) {
        const struct stack *stack = g_array_index(finding->evidence, struct evidence, 0).stack;
        g_string_append_printf(title, " in %s", stack_site(stack)->short_name);
    }
    return profile_intern(profile, title->str);
}

struct verdict_item *verdict_add_finding(struct verdict *verdict, struct profile *profile,
                                         const struct finding *finding)
{
    const char *kind = finding_kind_name(finding->kind);
    struct verdict_item *item =
        verdict_add(verdict, (struct verdict_item){.id = finding->id,
                                                   .kind = kind,
                                                   .label = kind,
                                                   .title = finding_title(profile, finding),
                                                   .message = finding->message,
                                                   .fix = finding->fix});
    g_ptr_array_extend(item->locks, finding->locks, NULL, NULL);
    g_array_append_vals(item->evidence, finding->evidence->data, finding->evidence->len);
    return item;
}

struct verdict_item *verdict_add_wait(struct verdict *verdict, struct profile *profile,
                                      const struct lock *lock)
{
    struct verdict_item *item = verdict_add(
        verdict, (struct verdict_item){.id = lock->id, .kind = "wait", .label = "slow lock"});
    item->title = profile_printf(profile, "long waits for %s", lock->name);
    item->message =
        profile_printf(profile, "%s had %s with a p99 of %s (median %s, longest %s).", lock->name,
                       COUNTED(lock->wait.count, "wait", "waits"), DURATION(lock->wait.p99_ns),
                       DURATION(lock->wait.p50_ns), DURATION(lock->wait.max_ns));
    g_ptr_array_add(item->locks, (void *)lock);
    if (lock->holders->len)
        add_evidence(item, "main holder locked in",
                     ((const struct holder *)lock->holders->pdata[0])->acquired_at);
    if (lock->waiters->len)
        add_evidence(item, "main waiter", ((const struct waiter *)lock->waiters->pdata[0])->stack);
    return item;
}
