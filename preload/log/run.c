#include "log/run.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/maps.h"
#include "host/settings.h"
#include "host/sys.h"
#include "log/clock.h"
#include "log/folder.h"

enum { FILE_FLAGS = O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NOCTTY | O_NONBLOCK };
enum { HEADER_PATIENCE_MS = 200 };

HOT_DATA struct run run;
static char log_path[PATH_MAX];
static char variable[PATH_MAX] = LOG_RUN_VARIABLE "=";
/* A program that is given this makes one failing call to open, and no other. */
static char no_run[] = LOG_RUN_VARIABLE "=/dev/null";

/* Writing past the limit would raise SIGXFSZ. */
static bool size_is_allowed(uint64_t size)
{
    struct rlimit limit = {0};
    return SYS(SYS_prlimit64, 0, RLIMIT_FSIZE, NULL, &limit) == 0 && size <= limit.rlim_cur;
}

static long map_shared(long fd, uint64_t offset, uint64_t size)
{
    long start = SYS(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);
    /* Reading ahead would only fill the page cache with zeros. */
    if (start >= 0)
        SYS(SYS_madvise, start, size, MADV_RANDOM);
    return start;
}

static long map_header(long fd)
{
    long start = map_shared(fd, 0, LOG_PAGE);
    if (start < 0)
        return start;
    /* It fails, where a plain access would raise SIGBUS, if the file is still empty. */
    long result = SYS(SYS_madvise, start, LOG_PAGE, MADV_POPULATE_WRITE);
    if (result == 0 && OBSERVE(((struct log_header *)start)->magic) == LOG_MAGIC) {
        run.header = (struct log_header *)start;
        run.clock = run.header->clock;
        return 0;
    }
    SYS(SYS_munmap, start, LOG_PAGE);
    return result == -EINVAL ? -ENOSYS : -EAGAIN;
}

static long write_header(long fd, const struct log_clock *clock)
{
    static struct log_header header;
    struct stat status = {0};
    SYS(SYS_fstat, fd, &status);
    header = (struct log_header){.version = LOG_VERSION,
                                 .clock = *clock,
                                 .device = status.st_dev,
                                 .inode = status.st_ino,
                                 .claimed = LOG_PAGE,
                                 .size = LOG_PAGE};
    sys_read_file("/proc/sys/kernel/random/boot_id", header.boot_id, sizeof header.boot_id);
    header.boot_id[strcspn(header.boot_id, "\n")] = '\0';
    clock_calibrate(&header.clock);

    uint64_t magic = LOG_MAGIC;
    long result = size_is_allowed(LOG_PAGE) ? SYS(SYS_ftruncate, fd, LOG_PAGE) : -EFBIG;
    if (result >= 0)
        result = SYS(SYS_pwrite64, fd, &header, sizeof header, 0);
    return result < 0 ? result : SYS(SYS_pwrite64, fd, &magic, sizeof magic, 0);
}

static long create_log(long folder, const char *name, const struct log_clock *clock)
{
    long fd = SYS(SYS_openat, folder, name, FILE_FLAGS | O_CREAT | O_EXCL, 0600);
    if (fd < 0)
        return fd;
    long result = write_header(fd, clock);
    if (result >= 0)
        result = map_header(fd);
    if (result < 0)
        SYS(SYS_unlinkat, folder, name, 0);
    SYS_FINISH(SYS_close, fd);
    return result;
}

static bool is_our_file(long fd)
{
    struct stat status = {0};
    return SYS(SYS_fstat, fd, &status) == 0 && status.st_dev == run.header->device &&
           status.st_ino == run.header->inode;
}

static long join_log(void)
{
    long fd = SYS(SYS_openat, AT_FDCWD, log_path, FILE_FLAGS);
    if (fd < 0)
        return fd;
    long result = map_header(fd);
    for (int ms = 0; result == -EAGAIN && ms < HEADER_PATIENCE_MS; ms++) {
        sys_sleep(1000000);
        result = map_header(fd);
    }
    if (result == 0 && (run.header->version != LOG_VERSION || !is_our_file(fd)))
        result = -ESTALE;
    SYS_FINISH(SYS_close, fd);
    return result;
}

static void say_cannot_record(const char *path, long error)
{
    const char *cause = error == -ELOOP    ? "it is a symbolic link"
                        : error == -ENOSYS ? "Linux 5.14 or later is needed"
                                           : strerrordesc_np(-error);
    sys_say("cannot record in %.800s: %s; running unprofiled", path, cause);
}

static void name_log(const char *folder)
{
    snprintf(log_path, sizeof log_path, "%.*s/" LOG_FILE_NAME, PATH_MAX - 32, folder);
}

/* A descendant that cannot join stays silent: the report lists it as a blind spot. */
static bool join_run(const char *folder)
{
    name_log(folder);
    long result = join_log();
    if (result != -ENOENT)
        return result == 0;
    struct log_clock clock;
    clock_begin(&clock);
    result = create_log(AT_FDCWD, log_path, &clock);
    if (result == -EEXIST)
        return join_log() == 0;
    if (result < 0 && result != -ENOENT)
        say_cannot_record(folder, result);
    return result == 0;
}

static bool begin_run(void)
{
    struct log_clock clock;
    clock_begin(&clock);
    char *folder = variable + strlen(variable);
    long fd = folder_create(folder, variable + sizeof variable - folder);
    long result = fd < 0 ? fd : create_log(fd, LOG_FILE_NAME, &clock);
    if (fd >= 0)
        SYS_FINISH(SYS_close, fd);
    if (fd >= 0 && result < 0)
        SYS(SYS_unlinkat, AT_FDCWD, folder, AT_REMOVEDIR);
    /* Even after a failure, so that descendants do not each repeat the complaint. */
    settings_export(variable);
    if (result < 0) {
        say_cannot_record(folder, result);
        memcpy(variable, no_run, sizeof no_run);
        return false;
    }
    name_log(folder);
    struct winsize terminal;
    if (SYS(SYS_ioctl, STDERR_FILENO, TIOCGWINSZ, &terminal) == 0)
        sys_say("recording to %s", folder);
    return true;
}

bool run_open(void)
{
    const char *folder = settings_variable(LOG_RUN_VARIABLE);
    return folder ? join_run(folder) : begin_run();
}

void run_shut_out_programs(void)
{
    STORE(run.shuts_out_programs, true);
    if (environ && settings_variable(LOG_RUN_VARIABLE))
        settings_export(no_run);
}

size_t run_environment_size(char *const *host)
{
    size_t count = 0;
    while (host[count])
        count++;
    return (count + 1) * sizeof *host;
}

char *const *run_shut_out_environment(char *const *host, char **copy)
{
    memcpy(copy, host, run_environment_size(host));
    for (char **entry = copy; *entry; entry++) {
        if (strncmp(*entry, no_run, sizeof LOG_RUN_VARIABLE) == 0)
            *entry = no_run;
    }
    return copy;
}

static long reopen(void)
{
    long fd = SYS(SYS_openat, AT_FDCWD, log_path, FILE_FLAGS);
    if (fd < 0 || is_our_file(fd))
        return fd;
    SYS_FINISH(SYS_close, fd);
    return -ESTALE;
}

static char *map_and_close(long fd, uint64_t offset, uint64_t size, bool allocated)
{
    long start = map_shared(fd, offset, size);
    if (start >= 0 && allocated && SYS(SYS_fallocate, fd, 0, offset, size) < 0 &&
        SYS(SYS_madvise, start, size, MADV_POPULATE_WRITE) < 0) {
        SYS(SYS_munmap, start, size);
        start = -ENOSPC;
    }
    SYS_FINISH(SYS_close, fd);
    return start < 0 ? NULL : (char *)start;
}

static bool find_file(struct mapping *file)
{
    return maps_find((uintptr_t)run.header, file, NULL, 0) && file->shared;
}

bool run_can_detach(void)
{
    struct mapping file;
    return run_is_detached() || find_file(&file);
}

static bool blank_if_of(const struct mapping *mapping, const void *context)
{
    const struct mapping *file = context;
    if (mapping->shared && mapping->device == file->device && mapping->inode == file->inode)
        SYS(SYS_mmap, mapping->start, mapping->end - mapping->start, PROT_READ | PROT_WRITE,
            MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return false;
}

void run_detach(void)
{
    struct mapping file, each;
    if (find_file(&file))
        maps_visit(blank_if_of, &file, &each, NULL, 0);
}

char *run_map(uint64_t offset, uint64_t size, bool allocated)
{
    long fd = reopen();
    return fd < 0 ? NULL : map_and_close(fd, offset, size, allocated);
}

char *run_extend(uint64_t size, bool allocated, uint64_t *offset)
{
    long fd = size_is_allowed(LOAD(run.header->claimed) + size) ? reopen() : -EFBIG;
    if (fd < 0)
        return NULL;
    *offset = FETCH_ADD(run.header->claimed, size);
    uint64_t end = *offset + size;
    /* Unlike ftruncate, a write cannot undo another process's growth. */
    if (!size_is_allowed(end) || SYS(SYS_pwrite64, fd, "", 1, end - 1) != 1) {
        REPLACE(run.header->claimed, end, *offset);
        SYS_FINISH(SYS_close, fd);
        return NULL;
    }
    for (uint64_t seen; (seen = LOAD(run.header->size)) < end;)
        REPLACE(run.header->size, seen, end);
    return map_and_close(fd, *offset, size, allocated);
}
