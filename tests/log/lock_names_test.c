#include "support/support.h"

static void assert_lock(const json_t *report, const char *name, int instances, int acquisitions)
{
    cr_assert_eq(json_int_at(report_lock(report, name), "instances"), instances, "%s", name);
    cr_assert_eq(json_int_at(report_lock(report, name), "acquisitions"), acquisitions, "%s", name);
}

Test(lock_names, look_past_the_standard_library_and_a_projects_wrappers)
{
    const json_t *report = profile_json(ARGS(test_program("log/names")), NULL);
    assert_lock(report, "shop::Cart::checkout", 3, 3);
    assert_lock(report, "shop::Till::Till", 2, 2);
    assert_lock(report, "shop::stock+0x40", 1, 1);
    assert_lock(report, "shop::prices", 1, 1);
    cr_assert_eq(json_size_at(report, "locks"), 4);
}

static const char STATIC_LOCK[] =
    "#include <pthread.h>\n"
    "static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;\n"
    "void %s(void) { pthread_mutex_lock(&lock); pthread_mutex_unlock(&lock); }\n";

static const char MAIN[] =
    "#include <pthread.h>\n"
    "#include <stdlib.h>\n"
    "%s\n"
    "void get(void), put(void);\n"
    "static void lock_init(pthread_mutex_t *m) { pthread_mutex_init(m, 0); }\n"
    "static void open_till(pthread_mutex_t *m) { lock_init(m); }\n"
    "int main(void) {\n"
    "    pthread_mutex_t *m = malloc(sizeof *m);\n"
    "    open_till(m); pthread_mutex_lock(m); pthread_mutex_unlock(m);\n"
    "    get(); put(); put();\n"
    "}\n";

static const json_t *build_and_profile(const char *name, const char *level, const char *extra)
{
    scratch_write("cache.c", text_format(STATIC_LOCK, "get"));
    scratch_write("queue.c", text_format(STATIC_LOCK, "put"));
    scratch_write("main.c", text_format(MAIN, extra));
    RUN_OK(.argv = ARGS("cc", "-g", level, "-o", name, "main.c", "cache.c", "queue.c"));
    return profile_json(ARGS(scratch_path(name)), NULL);
}

Test(lock_names, static_locks_of_one_name_stay_apart)
{
    const json_t *report = build_and_profile("app", "-O2", "");
    assert_lock(report, "lock (cache.c)", 1, 1);
    assert_lock(report, "lock (queue.c)", 1, 2);
}

Test(lock_names, ids_outlast_edits_other_inlining_and_a_new_program_name)
{
    const json_t *before = build_and_profile("app", "-O0", "");
    const json_t *after = build_and_profile("app2", "-O2", "\n\nchar table[999] = {1};\n");
    for (const char *const *name = ARGS("open_till", "lock (cache.c)"); *name; name++)
        cr_assert_str_eq(json_text_at(report_lock(before, *name), "id"),
                         json_text_at(report_lock(after, *name), "id"));
}
