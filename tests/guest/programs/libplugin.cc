// A C++ plugin of a C program: its unwinder comes late, and outside the global scope.
#include <mutex>
#include <stdexcept>

#include "support/handshake.h"

namespace
{
std::mutex plugin_lock;

struct Noisy {
    const char *name;
    ~Noisy()
    {
        say(name);
    }
};
} // namespace

extern "C" void *exit_thread(void *)
{
    thread_local Noisy last{"thread_local destroyed"};
    Noisy noisy{"destroyed by pthread_exit"};
    std::lock_guard<std::mutex> guard(plugin_lock);
    pthread_exit(nullptr);
}

extern "C" void *be_cancelled(void *tid)
{
    Noisy noisy{"destroyed by cancellation"};
    std::lock_guard<std::mutex> guard(plugin_lock);
    announce_tid(static_cast<pid_t *>(tid));
    sleep(3600);
    return nullptr;
}

extern "C" void *throw_and_catch(void *)
{
    static std::once_flag once;
    try {
        std::lock_guard<std::mutex> guard(plugin_lock);
        std::call_once(once, [] { throw std::runtime_error("caught"); });
    } catch (const std::exception &error) {
        say(error.what());
    }
    return nullptr;
}
