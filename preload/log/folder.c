#include "log/folder.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "host/settings.h"
#include "host/sys.h"
#include "log/format.h"

enum { FOLDER_FLAGS = O_PATH | O_DIRECTORY | O_CLOEXEC, NAME_ROOM = 64 };

static long make_absolute(const char *folder, char *path, size_t size)
{
    path[0] = '\0';
    long result = folder[0] == '/' ? 0 : SYS(SYS_getcwd, path, size);
    size_t used = result > 0 ? strlen(path) : 0;
    used += snprintf(path + used, size - used, "%s%s", used > 1 ? "/" : "", folder);
    if (used + NAME_ROOM > size)
        return -ENAMETOOLONG;
    /* A last slash would make the kernel follow a link there. */
    while (used > 1 && path[used - 1] == '/')
        path[--used] = '\0';
    return result;
}

static long make_with_parents(char *path)
{
    long result = SYS(SYS_mkdirat, AT_FDCWD, path, 0700);
    if (result != -ENOENT)
        return result;
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        result = SYS(SYS_mkdirat, AT_FDCWD, path, 0700);
        *slash = '/';
        if (result < 0 && result != -EEXIST)
            return result;
    }
    return SYS(SYS_mkdirat, AT_FDCWD, path, 0700);
}

/* A link is followed only if the user both named it and made it. */
static long open_parent(char *path, bool named)
{
    long result = make_with_parents(path);
    if (result < 0 && result != -EEXIST)
        return result;
    struct stat status = {0};
    SYS(SYS_newfstatat, AT_FDCWD, path, &status, AT_SYMLINK_NOFOLLOW);
    if (!S_ISLNK(status.st_mode))
        return SYS(SYS_openat, AT_FDCWD, path, FOLDER_FLAGS | O_NOFOLLOW);
    if (!named || status.st_uid != SYS(SYS_geteuid))
        return -ELOOP;
    return SYS(SYS_openat, AT_FDCWD, path, FOLDER_FLAGS);
}

static long make_run(long parent, char *name)
{
    long pid = SYS(SYS_getpid), result = -EEXIST;
    for (unsigned attempt = 1; result == -EEXIST; attempt++) {
        int size = snprintf(name, NAME_ROOM / 2, LOG_RUN_PREFIX "%d", (int)pid);
        if (attempt > 1)
            snprintf(name + size, NAME_ROOM / 2 - size, "-%u", attempt);
        result = SYS(SYS_mkdirat, parent, name, 0700);
    }
    return result < 0 ? result : SYS(SYS_openat, parent, name, FOLDER_FLAGS | O_NOFOLLOW);
}

long folder_create(char *path, size_t size)
{
    const char *named = settings_variable("LOCKPROF_DIR");
    long result = make_absolute(named ? named : "lockprof.out", path, size);
    long parent = result < 0 ? result : open_parent(path, named);
    if (parent < 0)
        return parent;
    char *end = path + strlen(path);
    result = make_run(parent, end + 1);
    if (result >= 0)
        *end = '/';
    SYS_FINISH(SYS_close, parent);
    return result;
}
