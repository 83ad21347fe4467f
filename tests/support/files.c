#include "support/files.h"

#include <ftw.h>
#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/text.h"

static char scratch[] = "/tmp/lockprof-test-XXXXXX";

const char *source_path(const char *relative)
{
    return text_format("%s/%s", SOURCE_DIR, relative);
}

const char *build_path(const char *relative)
{
    return text_format("%s/%s", BUILD_DIR, relative);
}

const char *shim_path(void)
{
    return BUILD_DIR "/liblockprof.so";
}

const char *reporter_path(void)
{
    return REPORTER_DIR "/lockprof-report";
}

const char *test_program(const char *name)
{
    return text_format("%s/tests/programs/%s", BUILD_DIR, name);
}

const char *example_program(const char *name)
{
    return text_format("%s/examples/%s", BUILD_DIR, name);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *position)
{
    remove(path);
    return 0;
}

static void remove_scratch(void)
{
    if (getenv("KEEP_SCRATCH"))
        fprintf(stderr, "kept %s\n", scratch);
    else
        nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

const char *scratch_dir(void)
{
    static bool made;
    if (!made) {
        cr_assert(mkdtemp(scratch), "cannot make %s", scratch);
        made = true;
        atexit(remove_scratch);
    }
    return scratch;
}

const char *scratch_path(const char *relative)
{
    return text_format("%s/%s", scratch_dir(), relative);
}

const char *scratch_write(const char *relative, const char *text)
{
    const char *path = scratch_path(relative);
    g_mkdir_with_parents(kept(g_path_get_dirname(path)), 0755);
    cr_assert(g_file_set_contents(path, text, -1, NULL), "cannot write %s", path);
    return path;
}

char *file_read(const char *path, size_t *size)
{
    char *contents = NULL;
    if (!g_file_get_contents(path, &contents, size, NULL))
        cr_assert_fail("cannot read %s", path);
    return kept(contents);
}

int source_line(const char *relative, const char *marker)
{
    char *source = file_read(source_path(relative), NULL);
    char *found = strstr(source, marker);
    cr_assert(found, "no \"%s\" in %s", marker, relative);
    *found = '\0';
    return text_count(source, "\n") + 1;
}
