#include "worker.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>
#include <unistd.h>

#include "log/format.h"

long worker_progress(void)
{
    int fd = open(scratch_path("progress"), O_RDONLY);
    long *shared = mmap(NULL, sizeof *shared, PROT_READ, MAP_SHARED, fd, 0);
    cr_assert(shared != MAP_FAILED);
    long progress = __atomic_load_n(shared, __ATOMIC_SEQ_CST);
    munmap(shared, sizeof *shared);
    close(fd);
    return progress;
}

static long long number_or_zero(const json_t *row, const char *path)
{
    return row ? json_int_at(row, path) : 0;
}

long long worker_acquisitions(const json_t *report)
{
    return number_or_zero(find_lock(report, "left_lock"), "acquisitions") +
           number_or_zero(find_lock(report, "right_lock"), "acquisitions");
}

long long worker_pins(const json_t *report)
{
    return number_or_zero(find_pin(report, "left_lock", "pread"), "count") +
           number_or_zero(find_pin(report, "right_lock", "pread"), "count");
}

const char *log_in(const char *runs)
{
    glob_t found;
    cr_assert(glob(text_format("%s/*/" LOG_FILE_NAME, runs), 0, NULL, &found) == 0, "no log in %s",
              runs);
    cr_assert_eq(found.gl_pathc, 1);
    return found.gl_pathv[0];
}
