/* `misuse`: lock calls that the recorder saw break the rules. */
#include "analysis/detectors.h"
#include "analysis/phrases.h"

static const struct misuse_words {
    const char *id;
    enum severity severity;
    const char *deed;  /* "<thread> <deed> <lock> in <place><fault>" */
    const char *fault; /* the other thread follows, if there is one */
    const char *other_deed;
    const char *fix;
} misuses[] = {
    [LOG_UNLOCK_FREE] = {"unlock-free", SEVERITY_ERROR, "unlocked", ", though it was not locked",
                         "took it",
                         "Remove the extra unlock, or add the missing lock call: look for a path "
                         "that unlocks twice, or that ignores a failed try."},
    [LOG_UNLOCK_FOREIGN] = {"unlock-foreign", SEVERITY_WARNING, "unlocked",
                            ", though another thread had taken it", "took it",
                            "Unlock in the thread that locked. To hand something from one thread "
                            "to another, use a semaphore or a condition."},
    [LOG_DESTROY_HELD] = {"destroy-held", SEVERITY_ERROR, "destroyed", " while it was held",
                          "took it",
                          "Unlock it first, and join or stop every thread that can still use it."},
    [LOG_TWO_MUTEXES] = {"two-mutexes", SEVERITY_ERROR, "waited on a condition with",
                         " while another thread waited on it with a different mutex",
                         "waited with another mutex",
                         "Use one mutex for all waits on this condition, or give each mutex a "
                         "condition of its own. As it is, a wake-up can be lost."},
};

static struct finding *report(struct profile *profile, const struct misuse_event *event,
                              const char *id)
{
    const struct misuse_words *words = &misuses[event->misuse];
    const char *who = phrase_thread(profile, event->thread);
    const char *lock = event->lock ? event->lock->name : "a lock";
    const char *other = "";
    struct finding *finding = finding_add(profile, FINDING_MISUSE, id);
    finding_add_evidence(finding, profile_printf(profile, "%s %s %s", who, words->deed, lock),
                         event->stack);
    if (event->other_stack && event->other_stack->depth > 0) {
        const char *label = profile_printf(
            profile, "%s %s",
            event->other_thread ? phrase_thread(profile, event->other_thread) : "a thread",
            words->other_deed);
        finding_add_evidence(finding, label, event->other_stack);
        other = profile_printf(profile, ": %s in %s", label, stack_site_text(event->other_stack));
    }
    finding->severity = words->severity;
    finding->message = profile_printf(profile, "Thread %s %s %s in %s%s%s.", who, words->deed, lock,
                                      stack_site_text(event->stack), words->fault, other);
    finding->fix = words->fix;
    finding_add_lock(finding, event->lock);
    return finding;
}

void detect_misuse(struct profile *profile)
{
    g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
    EACH_VALUE (const struct misuse_event, event, profile->misuse_events) {
        if (event->misuse >= G_N_ELEMENTS(misuses) || !misuses[event->misuse].id)
            continue;
        const char *id = profile_id(profile, finding_kind_name(FINDING_MISUSE),
                                    misuses[event->misuse].id, event->lock ? event->lock->id : "",
                                    profile_chain(profile, event->stack), NULL);
        struct finding *finding = g_hash_table_lookup(by_id, id);
        if (!finding) {
            finding = report(profile, event, id);
            g_hash_table_insert(by_id, (char *)id, finding);
        }
        finding_add_thread(finding, event->thread);
        finding_add_thread(finding, event->other_thread);
    }
}
