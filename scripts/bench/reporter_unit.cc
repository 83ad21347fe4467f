// One unit of the large C++ program that reporter.sh links from many copies of it. Each copy brings
// megabytes of debug information, and blocks under a lock inside inlined library code.
#include <algorithm>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <regex>
#include <thread>
#include <unordered_map>

namespace
{
struct Catalogue {
    std::mutex mutex;
    std::unordered_map<std::string, std::map<int, std::function<void()>>> actions;

    void run_matching(const std::regex &pattern)
    {
        std::lock_guard<std::mutex> guard(mutex);
        for (auto &[name, steps] : actions)
            if (std::regex_search(name, pattern))
                std::for_each(steps.begin(), steps.end(), [](auto &step) { step.second(); });
    }
};

__attribute__((constructor)) void run_unit()
{
    Catalogue catalogue;
    catalogue.actions["rest"][0] = [] {
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    };
    std::async(std::launch::async, [&] { catalogue.run_matching(std::regex("r.st")); }).get();
}
} // namespace
