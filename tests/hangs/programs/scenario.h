/* For test programs that play one of several scenarios, named by their first argument. */
#pragma once

#include "support/handshake.h"

struct scenario {
    const char *name;
    void (*play)(void);
};

/* clang-format off */
#define SCENARIO(name) {#name, name}
/* clang-format on */

#define PLAY_SCENARIOS(...)                                                 \
    int main(int argc, char **argv)                                         \
    {                                                                       \
        static const struct scenario all[] = {__VA_ARGS__};                 \
        for (size_t i = 0; argc > 1 && i < sizeof all / sizeof *all; i++) { \
            if (strcmp(argv[1], all[i].name) == 0) {                        \
                all[i].play();                                              \
                return 0;                                                   \
            }                                                               \
        }                                                                   \
        fputs("no such scenario\n", stderr);                                \
        return 2;                                                           \
    }

struct named_start {
    const char *name;
    void *(*body)(void *);
    void *argument;
};

static inline void *run_named(void *argument)
{
    struct named_start start = *(struct named_start *)argument;
    free(argument);
    pthread_setname_np(pthread_self(), start.name);
    return start.body(start.argument);
}

static inline pthread_t start(const char *name, void *(*body)(void *), void *argument)
{
    struct named_start *named = (struct named_start *)malloc(sizeof *named);
    CHECK(named);
    *named = (struct named_start){name, body, argument};
    return start_thread(run_named, named);
}

static inline void run_to_end(const char *name, void *(*body)(void *), void *argument)
{
    join_thread(start(name, body, argument));
}

static inline void wait_to_be_killed(void)
{
    for (;;)
        pause();
}
