/* What a binary tells of locking that the shim cannot see. */
#include "subject.h"

static unsigned facts_of_build(const char *options)
{
    scratch_write("empty.c", "int main(void) { return 0; }");
    shell(text_format("gcc empty.c -o empty %s", options));
    return symbols_file_facts(scratch_path("empty"));
}

Test(facts, an_ordinary_program_or_library_has_none)
{
    cr_assert_eq(facts_of_build(""), 0);
    cr_assert_eq(facts_of_build("-no-pie"), 0);
    cr_assert_eq(facts_of_build("-shared"), 0);
    cr_assert_eq(symbols_file_facts(scratch_path("empty.c")), 0);
    cr_assert_eq(symbols_file_facts(scratch_path("absent")), 0);
}

Test(facts, tell_a_static_program)
{
    cr_assert_eq(facts_of_build("-static"), SYMBOLS_IS_STATIC);
    cr_assert_eq(facts_of_build("-static-pie"), SYMBOLS_IS_STATIC);
}

Test(facts, tell_another_word_size)
{
    cr_assert_eq(facts_of_build("-m32 -shared -nostdlib"), SYMBOLS_IS_FOREIGN);
}

Test(facts, tell_the_runtimes_that_matter)
{
    cr_assert_eq(facts_of_build("-Wl,--no-as-needed -fopenmp"), SYMBOLS_NEEDS_LIBGOMP);
    cr_assert_eq(facts_of_build("-fsanitize=address"), SYMBOLS_NEEDS_ASAN);
    assert_contains(kept(symbols_file_needed(scratch_path("empty"), "libasan.so")), "libasan.so.");
    cr_assert_null(symbols_file_needed(scratch_path("empty"), "libtsan.so"));

    facts_of_build("");
    shell("objcopy --add-section .go.buildinfo=empty.c empty");
    cr_assert_eq(symbols_file_facts(scratch_path("empty")), SYMBOLS_IS_GO);
}
