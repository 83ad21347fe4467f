/* Finding the recorded build, and refusing every other. */
#include <unistd.h>

#include "subject.h"

#define SPLIT_OFF_DEBUG_FILE                     \
    "objcopy --only-keep-debug bin/app app.dbg;" \
    "objcopy --strip-all --add-gnu-debuglink=app.dbg bin/app;"

static void assert_full(const struct subject *bank, const char *debug_dir, const char *sysroot,
                        const char *context)
{
    struct symbols_module *module = subject_module(bank, debug_dir, sysroot);
    assert_text(frames_at(module, bank, "nested"), bank_frames(), context);
    cr_assert_eq(symbols_module_state(module), SYMBOLS_FULL);
}

static void assert_nameless(const struct subject *bank, enum symbols_state state, const char *cause)
{
    struct symbols_module *module = subject_module(bank, NULL, NULL);
    cr_assert_eq(symbols_module_state(module), state);
    cr_assert_str_eq(frames_at(module, bank, "nested"), "? ?:0");
    uint64_t offset;
    cr_assert_null(symbols_variable(module, subject_mark(bank, "member"), &offset));
    cr_assert_eq(symbols_module_facts(module), 0);
    assert_contains(symbols_module_problem(module), text_format("%s %s", bank->path, cause));
    assert_contains(symbols_module_problem(module), "--debug-dir");
}

static const char *build_id_path(const struct subject *subject)
{
    const char *path = ".build-id/";
    for (size_t i = 0; i < subject->identity.build_id_size; i++)
        path = text_format(i == 0 ? "%s%02x/" : "%s%02x", path, subject->identity.build_id[i]);
    return text_format("%s.debug", path);
}

static void check_each_place(const struct subject *bank, const char *file,
                             const char *const *places)
{
    for (; *places; places++) {
        shell(text_format("install -Dp %s %s", file, *places));
        assert_full(bank, "debug", "root", *places);
        shell(text_format("rm %s", *places));
    }
}

Test(files, a_separate_debug_file_is_found_in_each_usual_place)
{
    struct subject bank = subject_build("gcc -g -O2", "bank.c");
    shell(SPLIT_OFF_DEBUG_FILE);
    cr_assert_eq(symbols_module_state(subject_module(&bank, "debug", "root")), SYMBOLS_STRIPPED);
    check_each_place(&bank, "app.dbg",
                     ARGS("bin/app.dbg", "bin/.debug/app.dbg", "debug/app.dbg",
                          text_format("debug/%s/bin/app.dbg", scratch_dir()),
                          text_format("debug/%s", build_id_path(&bank)),
                          text_format("root/usr/lib/debug/%s", build_id_path(&bank))));
}

Test(files, a_binary_from_another_machine_is_found)
{
    for (const char *const *id = ARGS("sha1", "none"); *id; id++) {
        struct subject bank =
            subject_build(text_format("gcc -g -O2 -Wl,--build-id=%s", *id), "bank.c");
        shell("mv bin/app recorded");
        assert_nameless(&bank, SYMBOLS_MISSING, "is missing");
        subject_build("gcc -g -O2 -DTRANSFER=steal", "bank.c");
        check_each_place(&bank, "recorded",
                         ARGS("debug/app", text_format("debug/%s", bank.path),
                              text_format("root/%s", bank.path)));
    }
}

Test(files, a_debug_file_alone_is_enough)
{
    struct subject bank = subject_build("gcc -g -O2", "bank.c");
    shell(SPLIT_OFF_DEBUG_FILE "rm bin/app");
    check_each_place(&bank, "app.dbg",
                     ARGS("debug/app.debug", text_format("debug/%s", build_id_path(&bank))));
}

Test(files, a_rebuilt_binary_gives_no_names)
{
    struct subject bank = subject_build("gcc -g -O2", "bank.c");
    subject_build("gcc -g -O2 -DTRANSFER=steal", "bank.c");
    assert_nameless(&bank, SYMBOLS_CHANGED, "is not the build that was recorded");
}

Test(files, without_a_build_id_a_change_of_time_or_size_gives_no_names)
{
    struct subject bank = subject_build("gcc -g -O2 -Wl,--build-id=none", "bank.c");
    shell("cp -p bin/app first; touch -d '1 hour' bin/app");
    assert_nameless(&bank, SYMBOLS_CHANGED, "is not the build");
    shell("echo >> bin/app; touch -r first bin/app");
    assert_nameless(&bank, SYMBOLS_CHANGED, "is not the build");
}

Test(files, a_debug_file_of_another_build_is_not_used)
{
    for (const char *const *id = ARGS("sha1", "none"); *id; id++) {
        subject_build(text_format("gcc -g -O2 -DTRANSFER=steal -Wl,--build-id=%s", *id), "bank.c");
        shell(SPLIT_OFF_DEBUG_FILE "mv app.dbg bin");
        struct subject bank =
            subject_build(text_format("gcc -g -O2 -Wl,--build-id=%s", *id), "bank.c");
        shell(SPLIT_OFF_DEBUG_FILE);
        subject_identify(&bank);
        cr_assert_str_eq(frames_at(subject_module(&bank, NULL, NULL), &bank, "nested"), "? ?:0");
        shell("mv app.dbg bin");
        assert_full(&bank, NULL, NULL, *id);
    }
}

Test(files, what_dwz_shares_is_used_only_if_it_is_of_this_build)
{
    const char *share =
        text_format("cp bin/app twin; dwz -m shared -M %s bin/app twin", scratch_path("shared"));
    subject_build("gcc -g -O2 -DTRANSFER=steal", "bank.c");
    shell(text_format("%s; mv shared other", share));
    struct subject bank = subject_build("gcc -g -O2", "bank.c");
    shell(share);
    assert_full(&bank, NULL, NULL, "in place");
    shell("mkdir debug; mv shared debug; mv other shared");
    assert_full(&bank, "debug", NULL, "moved");
    cr_assert_str_eq(frames_at(subject_module(&bank, NULL, NULL), &bank, "nested"), "transfer ?:0");
}

Test(files, what_is_not_a_binary_is_refused_without_hanging)
{
    struct subject bank = subject_build("gcc -g -O2", "bank.c");
    for (const char *const *make = ARGS("mkfifo", "mkdir", "touch", "echo text >"); *make; make++) {
        shell(text_format("rm -r bin/app; %s bin/app", *make));
        assert_nameless(&bank, SYMBOLS_UNREADABLE, "cannot be read (not an ELF file)");
    }
}

Test(files, a_damaged_binary_is_read_without_a_crash)
{
    for (const char *const *option = ARGS("", "-gz"); *option; option++) {
        struct subject shop = subject_build(text_format("g++ -g -O2 %s", *option), "shop.cc");
        size_t size;
        const char *sound = file_read(shop.path, &size);
        g_autoptr(GRand) random = g_rand_new_with_seed(1);
        int still_named = 0;
        for (int round = 0; round < 200; round++) {
            g_autofree char *bytes = g_memdup2(sound, size);
            for (int i = 0; i < 40; i++)
                bytes[g_rand_int_range(random, 0, (int)size)] = (char)g_rand_int(random);
            unlink(shop.path);
            g_file_set_contents(shop.path, bytes, round % 10 ? size : size * round / 200, NULL);
            g_autoptr(Symbols) symbols = symbols_new(NULL, NULL);
            struct symbols_module *module = symbols_module(symbols, &shop.identity);
            symbols_module_facts(module);
            frames_at(module, &shop, "lambda");
            still_named += strstr(frames_at(module, &shop, "method"), "checkout") != NULL;
        }
        cr_assert_gt(still_named, 0);
    }
}

static int open_descriptors(void)
{
    g_autoptr(GDir) dir = g_dir_open("/proc/self/fd", 0, NULL);
    int count = 0;
    while (g_dir_read_name(dir))
        count++;
    return count;
}

Test(files, are_shared_between_processes_and_keep_no_descriptor)
{
    struct subject bank = subject_build("gcc -g -O2", "bank.c"), again = bank;
    subject_identify(&again);
    int before = open_descriptors();
    g_autoptr(Symbols) symbols = symbols_new(NULL, NULL);
    struct symbols_module *module = symbols_module(symbols, &bank.identity);
    cr_assert_str_eq(frames_at(module, &bank, "nested"), bank_frames());
    cr_assert_eq(open_descriptors(), before);
    cr_assert_eq(symbols_module(symbols, &again.identity), module);
    again.identity.build_id_size--;
    cr_assert_neq(symbols_module(symbols, &again.identity), module);
}
