/* Hosts that take away what a guest might lean on: descriptors, paths, rights, room. */
#include <sched.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "host.h"

enum { NOBODY = 65534 };

static void prove_twice(void)
{
    leave_proof();
    prove_in_thread();
}

static void prove_in_threads_and_forks(void)
{
    prove_twice();
    for (int i = 0; i < 3; i++)
        in_child(prove_twice);
}

/* A guest that still used its old descriptors would read from, or write to, these sockets. */
static void closes_every_descriptor(void)
{
    leave_proof();
    closefrom(3);
    int pairs[8][2];
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        CHECK(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pairs[i]) == 0);
        CHECK(write(pairs[i][0], "ping", 4) == 4 && write(pairs[i][1], "pong", 4) == 4);
    }
    prove_in_threads_and_forks();
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        char bytes[64];
        OBSERVE(read(pairs[i][0], bytes, sizeof bytes));
        OBSERVE(read(pairs[i][1], bytes, sizeof bytes));
    }
}

static void closes_its_standard_streams(void)
{
    close(STDIN_FILENO);
    close(STDERR_FILENO);
    prove_in_threads_and_forks();
    OBSERVE(open("/dev/null", O_RDONLY));
    OBSERVE(open("/dev/null", O_RDONLY));
}

static void set_limit(int resource, rlim_t limit)
{
    CHECK(setrlimit(resource, &(struct rlimit){limit, limit}) == 0);
}

static void exhausts_its_descriptors(void)
{
    set_limit(RLIMIT_NOFILE, 16);
    while (open("/dev/null", O_RDONLY) >= 0) {
    }
    prove_in_threads_and_forks();
}

static void changes_folder(void)
{
    CHECK(chdir("/") == 0);
    prove_in_threads_and_forks();
}

static void enter_jail(void)
{
    if (geteuid() != 0)
        REQUIRE(unshare(CLONE_NEWUSER) == 0);
    REQUIRE(chroot("jail") == 0);
    CHECK(chdir("/") == 0);
}

static void changes_root(void)
{
    mkdir("jail", 0755);
    enter_jail();
    prove_in_threads_and_forks();
}

static void drops_root(void)
{
    REQUIRE(setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
    prove_in_threads_and_forks();
}

static void changes_root_and_drops_it(void)
{
    mkdir("jail", 0755);
    REQUIRE(geteuid() == 0);
    enter_jail();
    drops_root();
}

/* As a forking server does, for as long as it runs. */
static void starts_hundreds_of_threads_and_children_in_a_jail(void)
{
    mkdir("jail", 0755);
    enter_jail();
    for (int i = 0; i < 30; i++)
        prove_in_threads_and_forks();
}

static void masks_every_permission(void)
{
    umask(0777);
    prove_in_threads_and_forks();
}

/* Growing any file past the limit raises SIGXFSZ, which kills. This output stays below it. */
static void limits_file_size(void)
{
    set_limit(RLIMIT_FSIZE, 8192);
    prove_in_threads_and_forks();
}

static size_t mapped_bytes(void)
{
    FILE *file = fopen("/proc/self/statm", "r");
    size_t pages;
    CHECK(file && fscanf(file, "%zu", &pages) == 1);
    fclose(file);
    return pages * getpagesize();
}

/* The thread's stack is reused, so the host itself needs no more room. */
static void exhausts_its_address_space(void)
{
    prove_in_thread();
    set_limit(RLIMIT_AS, mapped_bytes());
    prove_in_threads_and_forks();
}

static void allocates_most_of_its_limit(void)
{
    prove_in_threads_and_forks();
    struct rlimit limit;
    getrlimit(RLIMIT_AS, &limit);
    OBSERVE(mmap(NULL, limit.rlim_cur / 2, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
            MAP_FAILED);
}

/* With MCL_FUTURE every later mapping becomes resident, so a guest's must be modest. */
static void locks_its_memory(void)
{
    REQUIRE(geteuid() == 0 && mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
    prove_in_threads_and_forks();
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    note("resident under 200 MB: %d", usage.ru_maxrss < 200 << 10);
}

HOSTS(HOST(closes_every_descriptor), HOST(closes_its_standard_streams),
      HOST(exhausts_its_descriptors), HOST(changes_folder), HOST(changes_root), HOST(drops_root),
      HOST(changes_root_and_drops_it), HOST(starts_hundreds_of_threads_and_children_in_a_jail),
      HOST(masks_every_permission), HOST(limits_file_size), HOST(exhausts_its_address_space),
      HOST(allocates_most_of_its_limit), HOST(locks_its_memory))
