/* Runs the Java programs on each JDK. */
#pragma once

#include "support/support.h"

#define MS 1000000LL

/* Defines a test for each JDK, whose body gets `jdk`. */
#define ON_JDK(suite, name, version) \
    Test(suite, name##_on_##version) \
    {                                \
        suite##_##name(version);     \
    }
#define ON_VIRTUAL_JDKS(suite, name)     \
    static void suite##_##name(int jdk); \
    ON_JDK(suite, name, 21)              \
    ON_JDK(suite, name, 25)              \
    static void suite##_##name(int jdk)
#define ON_EVERY_JDK(suite, name)        \
    static void suite##_##name(int jdk); \
    ON_JDK(suite, name, 17)              \
    ON_JDK(suite, name, 21)              \
    ON_JDK(suite, name, 25)              \
    static void suite##_##name(int jdk)

/* The path of `java` or `javac`. Without that JDK the test is skipped, or with REQUIRE_JDKS fails.
 */
const char *jdk_tool(int jdk, const char *tool);

/* Runs a method of one of the programs under -Xcheck:jni, with two carriers. */
struct command java_command(int jdk, const char *program, const char *method);
/* It must succeed, with no word from the JVM. */
struct outcome java_run(int jdk, const char *program, const char *method);
json_t *java_report(int jdk, const char *program, const char *method);
void assert_jvm_was_silent(struct outcome outcome);

/* Starts a program that hangs, and waits until it says so. */
struct process *java_start(int jdk, const char *program, const char *method);
/* The live report, once it has such a finding. */
json_t *await_finding(struct process *process, const char *kind);

/* The time that the lock's waiters blame on holders with this function in their stacks. */
long long blame_on(const json_t *lock, const char *function);
