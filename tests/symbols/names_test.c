/* Names and lines, from each way of building a program. */
#include "subject.h"
#include "symbols/names.h"

static void check_c(const char *compiler)
{
    struct subject bank = subject_build(compiler, "bank.c");
    struct symbols_module *module = subject_module(&bank, NULL, NULL);
    assert_text(frames_at(module, &bank, "nested"), bank_frames(), compiler);
    assert_text(
        frames_at(module, &bank, "last"),
        text_format("close_books subjects/bank.c:%d", subject_line("bank.c", "in close_books")),
        compiler);
    cr_assert_eq(symbols_module_state(module), SYMBOLS_FULL);
    cr_assert_null(symbols_module_problem(module));

    size_t count;
    assert_text(symbols_frames(module, subject_mark(&bank, "nested"), &count)->path,
                source_path("tests/symbols/subjects/bank.h"), compiler);
    uint64_t offset;
    assert_text(symbols_variable(module, subject_mark(&bank, "member"), &offset), "ledger",
                compiler);
    cr_assert_eq(offset, sizeof(long));
}

Test(names, come_with_lines_and_inlined_frames_from_gcc)
{
    const char *const *options =
        ARGS("-O0", "-O2", "-O2 -no-pie", "-O2 -gdwarf-4", "-O2 -gz", "-O2 -gz=zlib-gnu",
             "-O2 -gsplit-dwarf", "-O2 -gdwarf-4 -gsplit-dwarf", "-O2 -flto", "-O2 -g1",
             "-O2 -Wl,--compress-debug-sections=zstd", "-O2 -Wl,--build-id=none");
    for (; *options; options++)
        check_c(text_format("gcc -g %s", *options));
}

Test(names, come_with_lines_and_inlined_frames_from_clang)
{
    const char *const *options = ARGS("-O0", "-O2", "-O2 -no-pie", "-O2 -gdwarf-4", "-O2 -gz",
                                      "-O2 -gline-tables-only", "-O2 -ffunction-sections");
    for (; *options; options++)
        check_c(text_format("clang -g %s", *options));
}

static void check_cxx(const char *compiler)
{
    struct subject shop = subject_build(compiler, "shop.cc");
    struct symbols_module *module = subject_module(&shop, NULL, NULL);
    assert_text(frames_at(module, &shop, "method"),
                text_format("shop::Cart<int>::total() const subjects/shop.cc:%d < "
                            "shop::Cart<int>::checkout(int) subjects/shop.cc:%d",
                            subject_line("shop.cc", "in total"),
                            subject_line("shop.cc", "in checkout")),
                compiler);
    assert_text(frames_at(module, &shop, "local_class"),
                text_format("shop::serve(int)::Clerk::nod() subjects/shop.cc:%d",
                            subject_line("shop.cc", "in nod")),
                compiler);
    cr_assert(g_str_has_prefix(frames_at(module, &shop, "template"), "shop::weigh<int>(int) "));
    assert_contains(frames_at(module, &shop, "local"), "shop::(anonymous namespace)::Till::open");
    assert_contains(frames_at(module, &shop, "lambda"), "shop::serve(int)::");
    assert_contains(frames_at(module, &shop, "lambda"), "::operator()");
    assert_contains(frames_at(module, &shop, "long"), "char [250]>::name()");

    uint64_t offset;
    assert_text(symbols_variable(module, subject_mark(&shop, "variable"), &offset),
                "shop::stock_lock", compiler);
    cr_assert_eq(offset, 0);
}

Test(names, of_cxx_are_demangled_and_qualified)
{
    check_cxx("g++ -g -O0");
    check_cxx("g++ -g -O2");
    check_cxx("g++ -g -O2 -flto");
    check_cxx("clang++ -g -O2");
}

Test(names, of_rust_are_demangled_without_hashes)
{
    for (const char *const *option = ARGS("", "-C symbol-mangling-version=v0"); *option; option++) {
        struct subject depot = subject_build(text_format("rustc -g -O %s", *option), "depot.rs");
        struct symbols_module *module = subject_module(&depot, NULL, NULL);
        g_autoptr(GString) frames = g_string_new(frames_at(module, &depot, "method"));
        g_string_replace(frames, "<depot::yard::Crane>", "depot::yard::Crane", 0);
        assert_text(frames->str,
                    text_format("depot::yard::Crane::grip subjects/depot.rs:%d < "
                                "depot::yard::Crane::lift subjects/depot.rs:%d",
                                subject_line("depot.rs", "in grip"),
                                subject_line("depot.rs", "in lift")),
                    *option);
        cr_assert_eq(symbols_module_facts(module), SYMBOLS_IS_RUST);
    }
}

Test(names, lose_clone_suffixes_and_versions_only)
{
    static const char *const cases[][2] = {
        {"flush.cold", "flush"},
        {"flush.part.0.constprop.12.isra.0", "flush"},
        {"lock.3", "lock"},
        {"_ZN4shop3payEi.cold", "shop::pay(int)"},
        {"_ZL4workv.__uniq.1234.llvm.99", "work()"},
        {"pthread_cond_wait@@GLIBC_2.3.2", "pthread_cond_wait"},
        {"main.main.func1", "main.main.func1"},
        {"_Znot_mangled", "_Znot_mangled"},
    };
    struct names names;
    names_init(&names);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_text(names_readable(&names, cases[i][0]), cases[i][1], cases[i][0]);
    names_clear(&names);
}

Test(names, without_debug_information_are_the_outer_function)
{
    struct subject bank = subject_build("gcc -O2", "bank.c");
    struct symbols_module *module = subject_module(&bank, NULL, NULL);
    cr_assert_eq(symbols_module_state(module), SYMBOLS_NAMES_ONLY);
    cr_assert_str_eq(frames_at(module, &bank, "nested"), "transfer ?:0");
    uint64_t offset;
    cr_assert_str_eq(symbols_variable(module, subject_mark(&bank, "static_local"), &offset),
                     "once_lock");
}

Test(names, in_stripped_code_are_never_a_neighbours)
{
    struct subject bank = subject_build("gcc -O0 -rdynamic -s", "bank.c");
    struct symbols_module *module = subject_module(&bank, NULL, NULL);
    cr_assert_eq(symbols_module_state(module), SYMBOLS_STRIPPED);
    cr_assert_str_eq(frames_at(module, &bank, "exported"), "exported ?:0");
    cr_assert_str_eq(frames_at(module, &bank, "nested"), "? ?:0");
    uint64_t offset;
    cr_assert_null(symbols_variable(module, subject_mark(&bank, "static_local"), &offset));
}

Test(names, never_come_from_code_that_the_linker_discarded)
{
    struct subject app =
        subject_build("gcc -g -ffunction-sections -Wl,--gc-sections", "discarded.c");
    const char *frames = frames_at(subject_module(&app, NULL, NULL), &app, "kept");
    const char *right =
        text_format("main subjects/discarded.c:%d", subject_line("discarded.c", "in main"));
    cr_assert(strcmp(frames, right) == 0 || strcmp(frames, "main ?:0") == 0, "%s", frames);
}

Test(names, a_function_that_gcc_split_and_rejoined_is_one_frame)
{
    struct subject app = subject_build("gcc -g -O2", "split.c");
    assert_text(frames_at(subject_module(&app, NULL, NULL), &app, "part"),
                text_format("settle subjects/split.c:%d < main subjects/split.c:%d",
                            subject_line("split.c", "in settle"),
                            subject_line("split.c", "in main")),
                "gcc");
}

Test(names, are_right_when_many_units_are_read_ahead)
{
    enum { UNITS = 12 };
    const char *const *options = ARGS("", "-gz", "-gz=zlib-gnu", "-gsplit-dwarf");
    for (; *options; options++) {
        const char *compiler = text_format("gcc -g -O2 -fno-optimize-sibling-calls %s", *options);
        const char *objects = scratch_path("unit");
        struct subject app = subject_build(
            text_format("for i in $(seq %d); do %s -DUNIT=$i -c -o %s$i.o subjects/units.c; done; "
                        "%s %s*.o",
                        UNITS, compiler, objects, compiler, objects),
            "units.c");
        struct symbols_module *module = subject_module(&app, NULL, NULL);
        /* In two batches, as two processes would ask. The last unit comes unannounced. */
        for (int first = 1; first < UNITS; first += UNITS / 2) {
            for (int unit = first; unit < first + UNITS / 2 && unit < UNITS; unit++)
                symbols_expect(module, subject_mark(&app, text_format("unit%d", unit)));
            for (int unit = first; unit < first + UNITS / 2; unit++)
                assert_text(
                    frames_at(module, &app, text_format("unit%d", unit)),
                    text_format("inner subjects/units.c:%d < outer subjects/units.c:500", unit),
                    compiler);
        }
    }
}
