// A pin whose lock is taken several frames deep in the standard library.
#include <unistd.h>

#include <mutex>

static std::mutex cache_lock;

int main()
{
    std::lock_guard<std::mutex> guard(cache_lock);
    usleep(50000);
    return 0;
}
