/* The result of `check`: an item for each thing that was judged. */
#pragma once

#include "profile/profile.h"

/* Items are listed in this order. */
enum outcome_kind {
    OUTCOME_FAILED,
    OUTCOME_INCOMPLETE, /* data is missing, so a pin could be too */
    OUTCOME_FIXED,
    OUTCOME_ALLOWED, /* by --max-pins, or because the program is not at fault */
    OUTCOME_KNOWN,
    OUTCOME_IGNORED,
    OUTCOME_COUNT
};

/* Its strings and stacks belong to the profiles. */
struct verdict_item {
    enum outcome_kind outcome;
    const char *id;
    const char *kind;      /* a finding's kind, "pin", "wait" or "recording" */
    const char *label;     /* the kind with what happened: "new pin" */
    const char *title;     /* one line, without figures or line numbers */
    const char *message;   /* the whole story */
    const char *why;       /* the reason for the outcome, or NULL */
    const char *fix;       /* or NULL */
    const struct pin *pin; /* or NULL */
    GPtrArray *locks;      /* struct lock */
    GArray *evidence;      /* struct evidence */
};

struct verdict {
    GPtrArray *items; /* struct verdict_item */
    unsigned counts[OUTCOME_COUNT];
    GPtrArray *notes;  /* const char * */
    const char *scope; /* what was looked at, or NULL */
};

typedef struct verdict Verdict;
struct verdict *verdict_new(void);
void verdict_free(struct verdict *verdict);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Verdict, verdict_free)

/* Adds a copy of `item`, with empty `locks` and `evidence`. */
struct verdict_item *verdict_add(struct verdict *verdict, struct verdict_item item);
/* Sorts and counts the items, once their outcomes are settled. */
void verdict_finish(struct verdict *verdict);

bool verdict_is_complete(const struct verdict *verdict);
/* Whether the item keeps the check from passing. */
bool verdict_item_stops(const struct verdict_item *item);
/* OUTCOME_FAILED or OUTCOME_INCOMPLETE if there is such an item; else OUTCOME_COUNT, a pass. */
enum outcome_kind verdict_result(const struct verdict *verdict);
/* "failed: 1 new pin, 1 deadlock". Free it. */
char *verdict_headline(const struct verdict *verdict);
const char *outcome_name(enum outcome_kind outcome);
/* The line to blame, or NULL. */
const struct frame *verdict_item_site(const struct verdict_item *item);
