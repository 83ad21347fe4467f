/* make install, uninstall and deb, and what they ship. */
#include <glib.h>

#include "support/support.h"

static struct outcome make(const char *const *arguments)
{
    const char *const *command =
        ARGS("make", "--silent", "-C", source_path("."), text_format("BUILD=%s", BUILD_NAME));
    return RUN_OK(.argv = args_join(command, arguments), .env = ARGS("MAKEFLAGS", "MAKELEVEL"),
                  .timeout_s = 300);
}

static const char *shell(const char *script)
{
    return RUN_OK(.argv = ARGS("bash", "-c", script)).out;
}

static void assert_profiles(const char *prefix)
{
    struct outcome run = RUN_OK(.argv = ARGS(text_format("%s/bin/lockprof", prefix),
                                             example_program("gateway/gateway"), "1"));
    assert_contains(run.err, "ledger_lock was held across recv()");
}

Test(install, gives_a_tree_that_can_be_moved)
{
    make(ARGS("install", text_format("DESTDIR=%s", scratch_path("stage")), "PREFIX=/opt/my tools"));
    shell("mv 'stage/opt/my tools' moved && ln -s moved/bin bin");
    assert_profiles(scratch_path("moved"));
    assert_profiles(scratch_dir());
}

Test(install, is_undone_by_uninstall_which_leaves_other_files)
{
    const char *destination = text_format("DESTDIR=%s", scratch_path("stage"));
    scratch_write("stage/usr/local/bin/other", "");
    make(ARGS("install", destination));
    shell("cd stage/usr/local && ls bin/lockprof bin/lockprof-report lib/liblockprof.so "
          "share/man/man1/lockprof{,-report}.1 share/doc/lockprof/{LICENSE,CHANGELOG.md} "
          "share/bash-completion/completions/lockprof{,-report}");
    make(ARGS("uninstall", destination));
    cr_assert_str_eq(shell("find stage ! -type d"), "stage/usr/local/bin/other\n");
}

Test(deb, passes_lintian_and_profiles_a_program)
{
    make(ARGS("deb"));
    const char *package = g_strchomp(
        (char *)shell(text_format("ls '%s'/lockprof_" LOCKPROF_VERSION "_*.deb", build_path("."))));
    struct outcome lint =
        RUN(.argv = ARGS("lintian", "--allow-root", "--fail-on", "error,warning", package),
            .timeout_s = 300);
    cr_assert_eq(lint.status, 0, "%s%s", lint.out, lint.err);
    RUN_OK(.argv = ARGS("dpkg-deb", "--extract", package, "root"));
    assert_profiles(scratch_path("root/usr"));
}

static const char *man_page(const char *name)
{
    struct outcome page = RUN_OK(.argv = ARGS("groff", "-ww", "-man", "-Tascii", "-P-cbou",
                                              build_path(text_format("man/%s.1", name))));
    cr_assert_str_empty(page.err, "%s", page.err);
    return page.out;
}

Test(man, pages_have_the_commands_and_options)
{
    assert_contains(man_page("lockprof"), "--timeout");
    const char *page = man_page("lockprof-report");
    assert_contains(page, "lockprof-report diff OLD NEW");
    assert_contains(page, "--max-wait-p99 TIME");
    assert_contains(page, "lockprof " LOCKPROF_VERSION);
    cr_assert_eq(text_count(page, "--sysroot DIR"), 1);
}

/* What Tab offers for the last of the words. */
static const char *complete(const char *const *words)
{
    const char *script = "source \"$0\"; COMP_WORDS=(\"$@\"); COMP_CWORD=$(($# - 1)); "
                         "\"_${1/-/_}\"; echo -n \"${COMPREPLY[*]}\"";
    const char *const *command = ARGS("bash", "-c", script, source_path("scripts/completion.bash"));
    return RUN_OK(.argv = args_join(command, words),
                  .env = ARGS(text_format("PATH=%s:%s", build_path("."), getenv("PATH"))))
        .out;
}

Test(completion, offers_commands_options_and_their_values)
{
    scratch_write("base line.json", "");
    scratch_write("before/log", "");
    cr_assert_str_eq(complete(ARGS("lockprof-report", "ch")), "check");
    cr_assert_str_eq(complete(ARGS("lockprof-report", "check", "--max")),
                     "--max-pins --max-wait-p99");
    cr_assert_str_eq(complete(ARGS("lockprof-report", "check", "b")), "before");
    cr_assert_str_eq(complete(ARGS("lockprof-report", "check", "--baseline", "ba")),
                     "base line.json");
    cr_assert_str_eq(complete(ARGS("lockprof-report", "check", "--baseline", "=", "ba")),
                     "base line.json");
    cr_assert_str_eq(complete(ARGS("lockprof-report", "check", "--max-pins", "")), "");
    cr_assert_str_eq(complete(ARGS("lockprof-report", "export", "--format", "p")), "pprof");
    cr_assert_str_eq(complete(ARGS("lockprof", "--ti")), "--timeout");
    cr_assert_str_eq(complete(ARGS("lockprof", "-o", "b")), "before");
    cr_assert_str_eq(complete(ARGS("lockprof", "--timeout", "1s", "lockprof-r")),
                     "lockprof-report");
    cr_assert_str_eq(complete(ARGS("lockprof", "cat", "--ti")), "");
}

static const char *exports_of(const char *library)
{
    return RUN_OK(.argv = ARGS("nm", "-D", "--defined-only", "--format=just-symbols", library)).out;
}

Test(install, a_shim_built_by_clang_has_the_same_hooks_and_records)
{
    const char *shim = scratch_path("clang/liblockprof.so");
    make(ARGS("CC=clang", text_format("BUILD=%s", scratch_path("clang")), shim));
    cr_assert_str_eq(exports_of(shim), exports_of(shim_path()));
    struct outcome run = RUN_OK(.argv = ARGS(test_program("hooks/hot"), "out-of-turn"),
                                .env = ARGS(text_format("LD_PRELOAD=%s", shim)));
    json_t *report = report_json(run.runs, NULL);
    cr_assert_eq(json_int_at(report_lock(report, "first"), "acquisitions"), 500000);
    cr_assert_str_eq(json_text_at(report, "pins.0.lock"), "second");
}
