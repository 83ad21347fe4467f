#include "cli/comparand.h"

#include <string.h>
#include <sys/stat.h>

#include "analysis/selection.h"
#include "load/saved_report.h"

static bool is_recording(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode); /* a pipe can be read only once */

    uint64_t magic = 0;
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool found = fread(&magic, sizeof magic, 1, file) == 1 && magic == LOG_MAGIC;
    (void)fclose(file);
    return found;
}

static struct profile *load_all_locks(const struct request *request, const char *path)
{
    if (is_recording(path)) {
        struct request all_locks = *request;
        all_locks.load.filters.lock = NULL;
        return request_load(&all_locks, (const char *const[]){path, NULL});
    }
    g_autoptr(GError) error = NULL;
    struct profile *profile = saved_report_load(path, &error);
    if (!profile)
        request_fail("%s", error->message);
    return profile;
}

struct profile *comparand_load(const struct request *request, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Profile) profile = load_all_locks(request, path);
    const char *lock = request->load.filters.lock;
    if (profile && lock && !selection_by_lock(profile, lock, &error)) {
        request_fail("%s", error->message);
        return NULL;
    }
    return g_steal_pointer(&profile);
}

bool comparand_is_same_file(const char *path, const char *other)
{
    if (!path || !other)
        return false;
    struct stat one, two;
    if (stat(path, &one) != 0 || stat(other, &two) != 0)
        return strcmp(path, other) == 0;
    return S_ISREG(one.st_mode) && one.st_dev == two.st_dev && one.st_ino == two.st_ino;
}
