#include "launcher/run_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <stddef.h>
#include <unistd.h>

#include "launcher/say.h"
#include "log/format.h"

char *run_folder_make(const char *parent)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_utc();
    g_autofree char *name = g_date_time_format(now, LOG_RUN_PREFIX "%Y%m%d-%H%M%S-XXXXXX");
    g_autofree char *folder = g_build_filename(parent, name, NULL);
    if (g_mkdir_with_parents(parent, 0700) == 0 && g_mkdtemp(folder))
        return g_steal_pointer(&folder);
    say("cannot record in %s: %s; choose a folder with -o. Running the program unprofiled.", parent,
        g_strerror(errno));
    return NULL;
}

bool run_folder_has_log(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, LOG_FILE_NAME, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

void run_folder_note_kill(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, LOG_FILE_NAME, NULL);
    int file = open(path, O_RDWR | O_NOFOLLOW | O_CLOEXEC);
    if (file < 0)
        return;
    struct log_header header;
    if (read(file, &header, sizeof header) == sizeof header && header.magic == LOG_MAGIC &&
        header.version == LOG_VERSION) {
        uint64_t now_ns = log_clock_now_ns(&header.clock);
        if (pwrite(file, &now_ns, sizeof now_ns, offsetof(struct log_header, killed_ns)) < 0)
            say("cannot write %s: %s", path, g_strerror(errno));
    }
    close(file);
}
