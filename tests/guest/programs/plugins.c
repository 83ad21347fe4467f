/* Hosts that load and unload libraries. */
#include "host.h"

static void *load(const char *name)
{
    char path[4096];
    void *library = dlopen(beside_host(path, name), RTLD_NOW | RTLD_LOCAL);
    CHECK(library);
    return library;
}

static void unwinds_through_a_cxx_plugin(void)
{
    leave_proof();
    void *plugin = load("libplugin.so");
    join_thread(start_thread(dlsym(plugin, "exit_thread"), NULL));
    join_thread(start_thread(dlsym(plugin, "throw_and_catch"), NULL));
    pid_t tid = 0;
    pthread_t thread = start_thread(dlsym(plugin, "be_cancelled"), &tid);
    await_asleep(&tid);
    pthread_cancel(thread);
    join_thread(thread);
}

static NOINLINE void *run_and_unload(const char *name)
{
    void *library = load(name);
    void (*run)(void) = dlsym(library, "run_twin");
    run();
    CHECK(dlclose(library) == 0);
    return run;
}

static void reloads_at_one_address(void)
{
    int same = 0;
    for (int i = 0; i < 10; i++) {
        void *first = run_and_unload("libcastor.so");
        same += run_and_unload("libpollux.so") == first;
    }
    note("the address was reused: %d", same > 0);
}

static void *reload_often(void *name)
{
    for (int i = 0; i < 100; i++)
        run_and_unload(name);
    return NULL;
}

/* One library can take the other's place before the first thread is back from dlclose. */
static void reloads_in_two_threads(void)
{
    pthread_t thread = start_thread(reload_often, "libcastor.so");
    reload_often("libpollux.so");
    join_thread(thread);
}

static void reads_dlerror_late(void)
{
    CHECK(!dlopen("libabsent.so", RTLD_NOW));
    leave_proof();
    CHECK(fsync(-1) == -1);
    note("%s", dlerror());
}

/* The shim's own libraries must not answer for the host's. */
static void looks_for_symbols(void)
{
    static const char *const names[] = {"_Unwind_Resume", "_Unwind_Backtrace", "ZSTD_compress",
                                        "_Ux86_64_step",  "unw_backtrace",     "lzma_code"};
    leave_proof();
    for (size_t i = 0; i < COUNT_OF(names); i++)
        note("%s: %d", names[i], dlsym(RTLD_DEFAULT, names[i]) != NULL);
    dlerror();
    /* Found through the host's run path, which only counts if the host is the caller. */
    OBSERVE(dlopen("libcastor.so", RTLD_NOW) != NULL);
}

HOSTS(HOST(unwinds_through_a_cxx_plugin), HOST(reloads_at_one_address),
      HOST(reloads_in_two_threads), HOST(reads_dlerror_late), HOST(looks_for_symbols))
