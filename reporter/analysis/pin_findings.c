/* A finding for each pin, with the harm it did. */
#include "analysis/busy_time.h"
#include "analysis/detectors.h"
#include "analysis/lock_phrase.h"
#include "analysis/steps.h"
#include "profile/words.h"

static const char *preposition(enum call call)
{
    switch (call_family(call)) {
    case FAMILY_INPUT:
        return "from";
    case FAMILY_OUTPUT:
    case FAMILY_CONNECT:
        return "to";
    case FAMILY_OPEN:
    case FAMILY_SYNC:
    case FAMILY_LOOKUP:
        return "of";
    default:
        return "on";
    }
}

static const char *call_text(struct profile *profile, const struct pin *pin)
{
    if (!pin->peer)
        return profile_printf(profile, "%s()", call_name(pin->call));
    return profile_printf(profile, "%s() %s %s", call_name(pin->call), preposition(pin->call),
                          pin->peer);
}

static const char *times_text(struct profile *profile, const struct pin *pin)
{
    const struct timing *timing = &pin->timing;
    if (timing->count == 1)
        return profile_printf(profile, "once (%s%s)", DURATION(timing->total_ns),
                              pin->unfinished ? ", and it had not returned" : "");
    const char *unfinished =
        pin->unfinished ? profile_printf(profile, "; %s had not returned", COUNT(pin->unfinished))
                        : "";
    return profile_printf(profile, "%s times (median %s, p99 %s%s)", COUNT(timing->count),
                          DURATION(timing->p50_ns), DURATION(timing->p99_ns), unfinished);
}

static const char *places_text(struct profile *profile, const struct pin *pin)
{
    if (pin->acquired_at->depth == 0)
        return profile_printf(profile, "Blocked in %s.", stack_site_text(pin->stack));
    return profile_printf(profile, "Locked in %s, blocked in %s.",
                          stack_site_text(pin->acquired_at), stack_site_text(pin->stack));
}

static const char *lock_message(struct profile *profile, const struct pin *pin)
{
    const char *harm = ". Nobody waited for it in this run, but under load that can change";
    if (!pin->latent)
        harm = profile_printf(profile, ", which made %s wait %s",
                              COUNTED(pin->waiting_threads, "thread", "threads"),
                              DURATION(pin->blamed_ns));
    return profile_printf(profile, "%s was held across %s, %s%s. %s",
                          lock_phrase(profile, pin->lock), call_text(profile, pin),
                          times_text(profile, pin), harm, places_text(profile, pin));
}

static const char *carrier_cause(struct profile *profile, const struct pin *pin)
{
    const char *call = call_text(profile, pin);
    if (!pin->lock)
        return profile_printf(profile, "across %s, under a native frame or class initialiser",
                              call);
    if (pin->acquired_at->depth == 0 && pin->call == CALL_MONITOR_ENTER)
        return profile_printf(profile, "while it waited to enter %s", pin->lock->name);
    if (pin->acquired_at->depth == 0 && pin->call == CALL_OBJECT_WAIT)
        return profile_printf(profile, "across %s on %s", call, pin->lock->name);
    return profile_printf(profile, "across %s while it held %s", call, pin->lock->name);
}

static const char *carrier_message(struct profile *profile, const struct pin *pin)
{
    const char *standstill =
        pin->all_carriers_ns ? profile_printf(profile, "; for %s every carrier was stuck at once",
                                              DURATION(pin->all_carriers_ns))
                             : "";
    return profile_printf(
        profile, "A virtual thread kept its carrier %s, %s, which cost %s of carrier time%s. %s",
        carrier_cause(profile, pin), times_text(profile, pin), DURATION(pin->timing.total_ns),
        standstill, places_text(profile, pin));
}

static const char *lock_fix(enum call call)
{
    switch (call_family(call)) {
    case FAMILY_SLEEP:
        return "Unlock before sleeping, or wait on a condition, which lets the lock go.";
    case FAMILY_CONDITION:
        return "A condition wait lets go of its own mutex only. Unlock this one first.";
    case FAMILY_SEMAPHORE:
    case FAMILY_BARRIER:
    case FAMILY_FUTEX:
    case FAMILY_JOIN:
    case FAMILY_CHILD:
        return "Unlock before waiting for the other thread or process. If that one ever needs this "
               "lock, both will hang.";
    case FAMILY_OUTPUT:
    case FAMILY_SYNC:
        return "Copy the data under the lock and write it after unlocking, or queue it for one "
               "writer thread.";
    default:
        return "Make the call before locking or after unlocking, and hold the lock only to read or "
               "store the result.";
    }
}

static const char *carrier_fix(const struct pin *pin)
{
    if (pin->lock)
        return "Block outside the synchronized section, or use a ReentrantLock. JDK 24 and later "
               "do not pin in synchronized.";
    return "Block outside the native call or class initialiser, or run this on a platform thread.";
}

static void add_finding(struct profile *profile, const struct pin *pin)
{
    struct finding *finding = finding_add(profile, FINDING_PIN, pin->id);
    bool carrier = pin->kind == PIN_CARRIER;
    finding->pin = pin;
    finding->harm_ns = pin_harm_ns(pin);
    finding->message = carrier ? carrier_message(profile, pin) : lock_message(profile, pin);
    finding->fix = carrier ? carrier_fix(pin) : lock_fix(pin->call);
    finding_add_lock(finding, pin->lock);
    EACH_POINTER (const struct thread, thread, pin->threads)
        finding_add_thread(finding, thread);
    finding_add_evidence(finding, profile_printf(profile, "blocked in %s", call_name(pin->call)),
                         pin->stack);
    finding_add_evidence(finding, "locked in", pin->acquired_at);
}

void detect_pins(struct profile *profile)
{
    /* A call that may only have been preempted, or that loads a class, stays a row, unless it did
     * harm that shows. */
    EACH_POINTER (const struct pin, pin, profile->pins)
        if (!(pin->maybe_preempted || stack_is_class_loading(pin->stack)) ||
            busy_time_matters(profile, pin->blamed_ns, 0))
            add_finding(profile, pin);
}
