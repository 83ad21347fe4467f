#include "profile/main_holder.h"

#include "profile/profile.h"

const struct stack *holder_place(const struct holder *holder)
{
    return holder->acquired_at->depth > 0 ? holder->acquired_at : holder->stack;
}

struct main_holder lock_main_holder(const struct lock *lock)
{
    g_autoptr(GHashTable) places = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    struct main_holder best = {0};
    EACH_POINTER (const struct holder, holder, lock->holders) {
        const struct frame *site = stack_site(holder_place(holder));
        struct main_holder *place = g_hash_table_lookup(places, site);
        if (!place) {
            place = g_new0(struct main_holder, 1);
            place->holder = holder;
            g_hash_table_insert(places, (void *)site, place);
        }
        place->blamed_ns += holder->blamed_ns;
        place->caused_ns += holder->caused_ns;
        if (place->blamed_ns > best.blamed_ns)
            best = *place;
    }
    return best;
}
