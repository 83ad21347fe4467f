#include <criterion/criterion.h>

#include "output/sample_path.h"

/* `functions` is innermost first, with spaces between. */
static const struct stack *stack_of(struct profile *profile, const char *functions)
{
    g_auto(GStrv) names = g_strsplit(functions, " ", -1);
    const struct frame *frames[8];
    uint32_t depth = 0;
    for (; names[depth]; depth++)
        frames[depth] =
            profile_frame(profile, &(struct frame){.function = names[depth], .module = "app"});
    return profile_stack(profile, frames, depth);
}

/* A star marks a frame under the lock. */
static void assert_path(const char *stack, const char *acquired_at, const char *expected)
{
    g_autoptr(Profile) profile = profile_new();
    struct sample sample = {.stack = stack_of(profile, stack),
                            .acquired_at = stack_of(profile, acquired_at),
                            .lock = profile_lock(profile, "id", "table", LOCK_MUTEX),
                            .call = CALL_RECV};
    g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct step));
    g_autoptr(GString) path = g_string_new(NULL);
    sample_path(&sample, steps);
    EACH_VALUE (const struct step, step, steps) {
        g_autofree char *name = step_export_name(&sample, step);
        g_string_append_printf(path, "%s%s;", step->kind == STEP_UNDER_LOCK ? "*" : "", name);
    }
    cr_assert_str_eq(path->str, expected);
}

Test(sample_path, puts_the_lock_where_it_was_taken)
{
    assert_path("ask post main", "post main", "main;post;table [lock];*ask;recv;");
    assert_path("ask post main", "post", "main;post;table [lock];*ask;recv;");
    assert_path("ask post main", "enter post main", "main;post;table [lock];*ask;recv;");
}

Test(sample_path, marks_nothing_when_the_place_is_not_in_the_stack)
{
    assert_path("ask post main", "enter", "main;post;ask;table [lock];recv;");
    assert_path("ask post main", "", "main;post;ask;table [lock];recv;");
}
