/* `blind-spot`: the parts of a run that could not be seen, so that silence is not read as health.
 */
#include <string.h>

#include "analysis/detectors.h"
#include "analysis/wait_graph.h"
#include "profile/words.h"

/* `about` makes the id. Returns NULL if that spot has a finding already. */
static struct finding *add_spot(struct profile *profile, GHashTable *told, const char *kind,
                                const char *about)
{
    const char *id = profile_id(profile, finding_kind_name(FINDING_BLIND_SPOT), kind, about, NULL);
    return g_hash_table_add(told, (char *)id) ? finding_add(profile, FINDING_BLIND_SPOT, id) : NULL;
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* ---- Programs that ran without the shim ---- */

/* `processes` are the new programs that recorded in the spawn's pid. */
static bool was_recorded(const struct spawn_event *spawn, GPtrArray *processes)
{
    for (guint i = 0; processes && i < processes->len; i++) {
        const struct process *process = processes->pdata[i];
        if (process->run == spawn->thread->process->run && process != spawn->thread->process &&
            process->started_ns >= spawn->thread->process->started_ns &&
            (process->pid != spawn->thread->process->pid || process->started_ns >= spawn->time_ns))
            return true;
    }
    return false;
}

static bool is_own_tool(const char *name)
{
    return strcmp(name, "lockprof") == 0 || strcmp(name, "lockprof-report") == 0;
}

/* A program that is only being loaded has not recorded yet. */
static bool may_be_starting(const struct spawn_event *spawn)
{
    const struct run *run = spawn->thread->process->run;
    return run->running && spawn->time_ns + SETTLED_NS > run->end_ns;
}

static void report_unrecorded(struct profile *profile, GHashTable *told,
                              const struct spawn_event *spawn)
{
    struct finding *finding = add_spot(profile, told, "unrecorded", base_name(spawn->path));
    if (!finding)
        return;
    finding->hides_pins = true;
    finding_add_thread(finding, spawn->thread);
    finding->message = profile_printf(
        profile, "%s (pid %u) ran without the shim, so none of its locks or blocks were seen.",
        spawn->path, spawn->pid);
    finding->fix = "Pass LD_PRELOAD and " LOG_RUN_VARIABLE " on to it. A static, setuid or 32-bit "
                   "program cannot load the shim: use a dynamically linked 64-bit build. Nor can "
                   "one that starts as another user or under a strict seccomp filter join the run: "
                   "start the run inside.";
}

static void check_spawns(struct profile *profile, GHashTable *told)
{
    g_autoptr(GHashTable) by_pid =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    EACH_POINTER (struct process, process, profile->processes) {
        void *pid = GUINT_TO_POINTER(process->pid);
        if (process->flags & LOG_PROCESS_FORKED)
            continue;
        if (!g_hash_table_contains(by_pid, pid))
            g_hash_table_insert(by_pid, pid, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_pid, pid), process);
    }
    EACH_VALUE (const struct spawn_event, spawn, profile->spawn_events)
        if (!was_recorded(spawn, g_hash_table_lookup(by_pid, GUINT_TO_POINTER(spawn->pid))) &&
            !is_own_tool(base_name(spawn->path)) && !may_be_starting(spawn))
            report_unrecorded(profile, told, spawn);
}

/* ---- Recordings with gaps ---- */

static const struct gap {
    enum log_process_flag flag;
    const char *name;
    const char *happened; /* follows the program's name */
    const char *fix;
} gaps[] = {
    {LOG_PROCESS_AT_MAX_SIZE, "max-size",
     "filled its log, so its later waits and pins are missing; counts and the thread dump are "
     "right",
     "Raise LOCKPROF_MAX_SIZE, or raise LOCKPROF_MIN_BLOCK to record fewer events."},
    {LOG_PROCESS_OUT_OF_SPACE, "out-of-space",
     "could not make its log any larger, so some of its events are missing",
     "Set LOCKPROF_DIR to a disk with room, and check the file size limit (ulimit -f)."},
    {LOG_PROCESS_SECCOMP, "seccomp",
     "installed a seccomp filter, so later peers and thread names are unknown",
     "To see them, run it with its sandbox turned off."},
    {LOG_PROCESS_STOPPED, "stopped",
     "had to stop recording, so nothing that it did afterwards was seen",
     "Record it again with its sandbox and resource limits lifted."},
    {LOG_PROCESS_MANY_LOCKS, "many-locks",
     "had more live locks than the shim tracks, so its instance counts are too high",
     "Read `instances` as an upper bound."},
    {LOG_PROCESS_MANY_HOLDS, "many-holds",
     "held more locks at once than a thread's list takes, so some holds were not seen",
     "Hold fewer locks at once, or record a smaller input."},
    {LOG_PROCESS_LOST_CHILD, "lost-child",
     "forked in a signal handler that had interrupted lockprof, so that child was not recorded "
     "until it ran another program",
     "To see such children, set a flag in the handler and fork outside it."},
};

static void check_gaps(struct profile *profile, GHashTable *told, const struct process *process)
{
    const char *name = base_name(process->executable);
    for (const struct gap *gap = gaps; gap < gaps + G_N_ELEMENTS(gaps); gap++) {
        struct finding *finding =
            process->flags & gap->flag ? add_spot(profile, told, gap->name, name) : NULL;
        if (finding) {
            finding->message =
                profile_printf(profile, "%s (pid %u) %s.", name, process->pid, gap->happened);
            finding->fix = gap->fix;
        }
    }
}

static void check_run(struct profile *profile, GHashTable *told, const struct run *run)
{
    struct finding *finding = run->lost_processes ? add_spot(profile, told, "lost", "") : NULL;
    if (finding) {
        finding->message =
            profile_printf(profile, "%s found no room in the log, and went unrecorded.",
                           COUNTED(run->lost_processes, "process", "processes"));
        finding->fix = "Set LOCKPROF_DIR to a disk with room, which every process can write to.";
    }
    finding = run->damaged ? add_spot(profile, told, "damaged", "") : NULL;
    if (finding) {
        finding->message = "Part of the log could not be read, so the report can miss events.";
        finding->fix = "Copy the run's folder again, whole, or record it again.";
    }
}

/* ---- Runtimes whose locks do not go through libc ---- */

static const struct runtime {
    const char *name;
    const char *module;   /* how the name of a module begins, or NULL */
    const char *function; /* a part of the name of a function, or NULL */
    const char *message;
    const char *fix;
} runtimes[] = {
    {"go", NULL, "_cgo_",
     "Go's scheduler, mutexes and channels call the kernel directly, so only the locks of C code "
     "were seen.",
     "Use Go's own mutex and block profiles for the Go code."},
    {"openmp", "libgomp", NULL,
     "GCC's OpenMP runtime calls the kernel directly, so its barriers, critical sections and locks "
     "were not seen.",
     "Use an OpenMP profiler for those."},
    {"rust", NULL, "::Thread::new::thread_start",
     "Rust's standard locks reach libc only to sleep and to wake, so their holds, pins and "
     "deadlocks "
     "were not seen.",
     "Read who woke each block: that is the thread that had the lock."},
    {"python", NULL, "PyThread_acquire_lock",
     "Python's locks are semaphores, which have no holder, so their holds, pins and deadlocks were "
     "not seen.",
     "Read who woke each block: that is the thread that had the lock."},
};

static bool frame_is_of(const struct frame *frame, const struct runtime *runtime)
{
    if (runtime->module)
        return frame->module && g_str_has_prefix(frame->module, runtime->module);
    return strstr(frame->short_name, runtime->function);
}

static void check_runtimes(struct profile *profile, GHashTable *told)
{
    EACH_POINTER (const struct frame, frame, profile->frames) {
        for (const struct runtime *runtime = runtimes; runtime < runtimes + G_N_ELEMENTS(runtimes);
             runtime++) {
            struct finding *finding = frame_is_of(frame, runtime)
                                          ? add_spot(profile, told, "runtime", runtime->name)
                                          : NULL;
            if (finding) {
                finding->message = runtime->message;
                finding->fix = runtime->fix;
            }
        }
    }
}

/* Once the shim has attached, none of the JVM's own calls are recorded. */
static void check_jvm(struct profile *profile, GHashTable *told, const struct process *process)
{
    bool has_jvm = false;
    EACH_POINTER (const char, module, process->modules)
        has_jvm |= strcmp(base_name(module), "libjvm.so") == 0;
    const char *name = base_name(process->executable);
    struct finding *finding = has_jvm && !(process->flags & (LOG_PROCESS_JAVA | LOG_PROCESS_FORKED))
                                  ? add_spot(profile, told, "jvm", name)
                                  : NULL;
    if (!finding)
        return;
    finding->hides_pins = true;
    finding->message = profile_printf(
        profile,
        "%s (pid %u) ran a JVM that lockprof was not attached to, so it was recorded as a native "
        "program, and none of Java's locks, pins or stacks were seen.",
        name, process->pid);
    finding->fix =
        "Use HotSpot 17 or later, without LOCKPROF_JVM=0, -XX:VMOptionsFile or an option "
        "that writes a class archive. A program that embeds the JVM has to give it "
        "-agentpath: with the path of liblockprof.so.";
}

void detect_blind_spots(struct profile *profile)
{
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    check_spawns(profile, told);
    EACH_POINTER (const struct run, run, profile->runs)
        check_run(profile, told, run);
    EACH_POINTER (const struct process, process, profile->processes) {
        check_gaps(profile, told, process);
        check_jvm(profile, told, process);
    }
    EACH_VALUE (const struct blind_spot, spot, profile->blind_spots) {
        struct finding *finding = add_spot(profile, told, "recorder", spot->text);
        if (finding) {
            finding->message = spot->text;
            finding->fix = "Do not read this report's silence on that part as health.";
        }
    }
    check_runtimes(profile, told);
}
