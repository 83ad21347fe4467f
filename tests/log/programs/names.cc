// Locks that are made and taken in the ways that real projects do.
#include <memory>
#include <mutex>
#include <shared_mutex>

#include "support/handshake.h"

namespace port
{
class Mutex
{
  public:
    NOINLINE Mutex()
    {
        pthread_mutex_init(&mutex, nullptr);
    }
    NOINLINE void Lock()
    {
        pthread_mutex_lock(&mutex);
    }
    NOINLINE void Unlock()
    {
        pthread_mutex_unlock(&mutex);
    }

  private:
    pthread_mutex_t mutex;
};
} // namespace port

namespace shop
{
struct {
    char before[64];
    std::mutex mutex;
} stock;

std::shared_mutex prices;

struct Till {
    NOINLINE Till()
    {
    }
    port::Mutex mutex;
};

template <typename Item> struct Cart {
    NOINLINE void checkout()
    {
        std::lock_guard<std::mutex> guard(mutex);
    }
    std::mutex mutex;
};
} // namespace shop

int main()
{
    shop::Cart<int> carts[3];
    for (auto &cart : carts)
        cart.checkout();
    for (int i = 0; i < 2; i++) {
        auto till = std::make_unique<shop::Till>();
        till->mutex.Lock();
        till->mutex.Unlock();
    }
    std::scoped_lock stock(shop::stock.mutex);
    std::shared_lock prices(shop::prices);
}
