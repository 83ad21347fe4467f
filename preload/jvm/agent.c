#include "jvm/agent.h"

#include "host/settings.h"
#include "jvm/libraries.h"
#include "jvm/monitors.h"
#include "jvm/mounts.h"
#include "jvm/objects.h"
#include "jvm/parking.h"
#include "jvm/system_calls.h"
#include "jvm/threads.h"
#include "jvm/watchdog.h"

/* JDK 17's header has no name for can_support_virtual_threads. */
enum { OLDEST_JDK = 17, FIRST_JDK_WITHOUT_MONITOR_PINS = 24, VIRTUAL_THREADS_BIT = 44 };

static const struct runtime HOTSPOT = {libraries_role_of, system_calls_end,
                                       system_calls_note_refusal};

static enum runtime_role no_role(uintptr_t address)
{
    (void)address;
    return RUNTIME_NONE;
}

/* Not NULL, since a block that began earlier may still end. */
static const struct runtime UNKNOWN_JVM = {no_role, system_calls_end, system_calls_note_refusal};

void agent_expect(void)
{
    threads_hide_own();
    STORE(runtime, &HOTSPOT);
}

/* The report says that a JVM without LOG_PROCESS_JAVA was recorded as a native program. */
static void give_up(void)
{
    STORE(runtime, &UNKNOWN_JVM);
    STORE(runtime_core.size, 0);
    STORE(runtime_io.size, 0);
    if (jvm.tools)
        (*jvm.tools)->DisposeEnvironment(jvm.tools);
}

static bool enable(jvmtiEvent event)
{
    return JVMTI(SetEventNotificationMode, JVMTI_ENABLE, event, NULL);
}

static void watch_mounts(void)
{
    static const struct {
        const char *id;
        void (*callback)(jvmtiEnv *, JNIEnv *, jthread);
    } wanted[] = {{"com.sun.hotspot.events.VirtualThreadMount", mounts_on_mount},
                  {"com.sun.hotspot.events.VirtualThreadUnmount", mounts_on_unmount}};
    jint count;
    jvmtiExtensionEventInfo *events; /* a few hundred bytes in many pieces, which are not freed */
    if (!JVMTI(GetExtensionEvents, &count, &events))
        return;
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        for (const jvmtiExtensionEventInfo *event = events; event < events + count; event++) {
            if (strcmp(event->id, wanted[i].id) == 0 &&
                JVMTI(SetExtensionEventCallback, event->extension_event_index,
                      (jvmtiExtensionEvent)(void *)wanted[i].callback))
                enable(event->extension_event_index);
        }
    }
}

static bool find_classes(JNIEnv *jni, jthread main_thread)
{
    jclass thread_class = JNI(GetObjectClass, main_thread);
    jvm.thread_class = JNI(NewGlobalRef, thread_class);
    jvm.class_class = JNI(NewGlobalRef, JNI(GetObjectClass, thread_class));
    jvm.thread_id = objects_field(jni, main_thread, "tid", 'J');
    jvm.park_blocker = objects_field(jni, main_thread, "parkBlocker", 'L');
    jvm.holds_lock = JNI(GetStaticMethodID, thread_class, "holdsLock", "(Ljava/lang/Object;)Z");
    return jvm.thread_id && jvm.park_blocker;
}

static void JNICALL on_init(jvmtiEnv *tools, JNIEnv *jni, jthread main_thread)
{
    (void)tools;
    struct scope scope = scope_open(jni);
    if (parking_is_bound() && find_classes(jni, main_thread) && watchdog_start(jni)) {
        space_flag(LOG_PROCESS_JAVA | (jvm.monitors_pin ? LOG_PROCESS_MONITORS_PIN : 0));
        PUBLISH(jvm.is_live, true);
        watch_mounts();
    } else {
        give_up();
    }
    scope_close(jni, scope);
}

static void JNICALL on_death(jvmtiEnv *tools, JNIEnv *jni)
{
    (void)tools;
    watchdog_finish(jni);
    PUBLISH(jvm.is_live, false);
}

static bool is_known_jvm(void)
{
    jint version;
    char *name;
    if (!JVMTI(GetVersionNumber, &version) || !JVMTI(GetSystemProperty, "java.vm.name", &name))
        return false;
    int jdk = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
    bool is_hotspot = strstr(name, "OpenJDK") || strstr(name, "HotSpot");
    jvm_free(name);
    jvm.monitors_pin = jdk < FIRST_JDK_WITHOUT_MONITOR_PINS;
    return is_hotspot && jdk >= OLDEST_JDK;
}

static bool add_capabilities(void)
{
    jvmtiCapabilities potential, wanted = {.can_generate_early_vmstart = 1,
                                           .can_generate_native_method_bind_events = 1,
                                           .can_generate_monitor_events = 1,
                                           .can_get_monitor_info = 1,
                                           .can_get_owned_monitor_stack_depth_info = 1,
                                           .can_get_bytecodes = 1,
                                           .can_get_line_numbers = 1,
                                           .can_get_source_file_name = 1,
                                           .can_tag_objects = 1};
    if (!JVMTI(GetPotentialCapabilities, &potential))
        return false;
    ((uint8_t *)&wanted)[VIRTUAL_THREADS_BIT / 8] |=
        ((uint8_t *)&potential)[VIRTUAL_THREADS_BIT / 8] & 1 << VIRTUAL_THREADS_BIT % 8;
    return JVMTI(AddCapabilities, &wanted);
}

static bool subscribe(void)
{
    static const jvmtiEvent events[] = {JVMTI_EVENT_VM_INIT,
                                        JVMTI_EVENT_VM_DEATH,
                                        JVMTI_EVENT_NATIVE_METHOD_BIND,
                                        JVMTI_EVENT_THREAD_START,
                                        JVMTI_EVENT_THREAD_END,
                                        JVMTI_EVENT_MONITOR_CONTENDED_ENTER,
                                        JVMTI_EVENT_MONITOR_CONTENDED_ENTERED,
                                        JVMTI_EVENT_MONITOR_WAIT,
                                        JVMTI_EVENT_MONITOR_WAITED};
    jvmtiEventCallbacks callbacks = {.VMInit = on_init,
                                     .VMDeath = on_death,
                                     .NativeMethodBind = parking_on_bind,
                                     .ThreadStart = threads_on_start,
                                     .ThreadEnd = threads_on_end,
                                     .MonitorContendedEnter = monitors_on_enter,
                                     .MonitorContendedEntered = monitors_on_entered,
                                     .MonitorWait = monitors_on_wait,
                                     .MonitorWaited = monitors_on_waited};
    bool done = JVMTI(SetEventCallbacks, &callbacks, sizeof callbacks);
    for (size_t i = 0; i < COUNT_OF(events); i++)
        done = done && enable(events[i]);
    return done;
}

/* It always succeeds: a failure would stop the JVM. */
EXPORT jint JNICALL Agent_OnLoad(JavaVM *machine, char *options, void *reserved)
{
    (void)options, (void)reserved;
    static bool was_loaded;
    struct thread *thread = was_loaded ? NULL : thread_enter();
    was_loaded = true;
    if (!thread)
        return JNI_OK;
    if (settings.jvm &&
        (*machine)->GetEnv(machine, (void **)&jvm.tools, JVMTI_VERSION_1_2) == JNI_OK &&
        is_known_jvm() && add_capabilities() && subscribe())
        STORE(runtime, &HOTSPOT);
    else
        give_up();
    thread_leave(thread);
    return JNI_OK;
}
