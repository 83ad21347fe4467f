/* Two libraries with the same layout, whose frames differ in size and in name. */
#pragma once

#include "support/handshake.h"

#define DEFINE_TWIN(name, frame_size)                               \
    static pthread_mutex_t name##_lock = PTHREAD_MUTEX_INITIALIZER; \
    static NOINLINE void name##_sleeps(void)                        \
    {                                                               \
        volatile char frame[frame_size];                            \
        for (size_t i = 0; i < sizeof frame; i++)                   \
            frame[i] = 1;                                           \
        pthread_mutex_lock(&name##_lock);                           \
        usleep(1000);                                               \
        pthread_mutex_unlock(&name##_lock);                         \
    }                                                               \
    void run_twin(void)                                             \
    {                                                               \
        name##_sleeps();                                            \
    }
