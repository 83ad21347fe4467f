#include "record/waiters.h"

#include "host/hash.h"
#include "host/memory.h"
#include "host/settings.h"
#include "log/run.h"

enum { NOTE_BITS = 10, STALE_WAKE_NS = 1000 * 1000 * 1000 };

/* The times that go with the word's flags. Few locks have a flag at once, so they share a table. */
static WIPED_TABLE struct note {
    const uint32_t *word;
    uint64_t woken_ns, kept_until_ns, gave_up_since_ns;
} __attribute__((aligned(64))) notes[1 << NOTE_BITS];

static struct note *note_for(const uint32_t *word)
{
    return &notes[hash_index((uintptr_t)word, NOTE_BITS)];
}

static struct note *claim_note(const uint32_t *word)
{
    struct note *note = note_for(word);
    if (LOAD(note->word) != word)
        *note = (struct note){.word = word};
    return note;
}

void waiters_give_up(uint32_t *word, uint64_t since_ns)
{
    struct note *note = claim_note(word);
    if (!(LOAD(*word) & WAITERS_GAVE_UP) || since_ns < LOAD(note->gave_up_since_ns))
        STORE(note->gave_up_since_ns, since_ns);
    FETCH_OR(*word, WAITERS_GAVE_UP);
}

uint64_t waiters_collect_given_up(uint32_t *word)
{
    struct note *note = note_for(word);
    uint64_t since_ns = LOAD(note->word) == word ? LOAD(note->gave_up_since_ns) : 0;
    FETCH_AND(*word, ~WAITERS_GAVE_UP);
    return since_ns ? since_ns : UINT64_MAX;
}

void waiters_wake(uint32_t *word, uint64_t now_ns)
{
    if (LOAD(*word) & WAITERS_WOKEN)
        return;
    STORE(claim_note(word)->woken_ns, now_ns);
    FETCH_OR(*word, WAITERS_WOKEN);
}

void waiters_all_awake(uint32_t *word)
{
    if (LOAD(*word) & WAITERS_WOKEN)
        FETCH_AND(*word, ~WAITERS_WOKEN);
}

bool waiters_kept_woken(uint32_t *word, uint64_t since_ns, uint64_t end_ns)
{
    struct note *note = note_for(word);
    uint64_t woken_ns = LOAD(note->word) == word ? LOAD(note->woken_ns) : 0;
    /* A signal that races with a timeout leaves the flag with nobody to clear it. */
    if (run_elapsed_ns(woken_ns, end_ns) > STALE_WAKE_NS)
        waiters_all_awake(word);
    uint64_t from_ns = since_ns > woken_ns ? since_ns : woken_ns;
    if (!woken_ns || run_elapsed_ns(from_ns, end_ns) < settings.min_block_ns)
        return false;
    STORE(note->kept_until_ns, end_ns);
    return true;
}

bool waiters_were_kept(const uint32_t *word, uint64_t signalled_ns)
{
    struct note *note = note_for(word);
    return LOAD(note->word) == word &&
           LOAD(note->kept_until_ns) >= signalled_ns + settings.min_block_ns;
}
