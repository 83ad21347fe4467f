/* The usual C++ pool: std::thread, std::packaged_task and std::future. None ends by itself. */
#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <queue>
#include <thread>

#include "scenario.h"

class Pool
{
  public:
    explicit Pool(int workers)
    {
        for (int i = 0; i < workers; i++)
            std::thread([this] { work(); }).detach();
        while (sleepers() < workers)
            usleep(1000);
    }

    std::future<void> submit(std::function<void()> body)
    {
        std::packaged_task<void()> task(std::move(body));
        std::future<void> done = task.get_future();
        {
            std::lock_guard<std::mutex> guard(lock);
            tasks.push(std::move(task));
        }
        queued.notify_one();
        return done;
    }

  private:
    int sleepers()
    {
        std::lock_guard<std::mutex> guard(lock);
        return idle;
    }

    void work()
    {
        for (;;) {
            std::unique_lock<std::mutex> guard(lock);
            idle++;
            queued.wait(guard, [this] { return !tasks.empty(); });
            idle--;
            std::packaged_task<void()> task = std::move(tasks.front());
            tasks.pop();
            guard.unlock();
            task();
        }
    }

    std::mutex lock;
    std::condition_variable queued;
    std::queue<std::packaged_task<void()>> tasks;
    int idle = 0;
};

enum { WORKERS = 4, REQUESTS = 10 };
static pthread_barrier_t all_running;

static void parent(Pool &children)
{
    pthread_barrier_wait(&all_running);
    children.submit([] { sleep(3600); }).get();
}

static void serve(Pool &parents, Pool &children)
{
    Pool requests(REQUESTS);
    pthread_barrier_init(&all_running, nullptr, WORKERS);
    for (int i = 0; i < REQUESTS; i++)
        requests.submit([&] { parents.submit([&] { parent(children); }).get(); });
    wait_to_be_killed();
}

static void starved()
{
    Pool pool(WORKERS);
    serve(pool, pool);
}

static void children_elsewhere()
{
    Pool parents(WORKERS);
    Pool children(2);
    serve(parents, children);
}

static void children_on_threads_of_their_own()
{
    Pool pool(WORKERS);
    pthread_barrier_init(&all_running, nullptr, WORKERS);
    for (int i = 0; i < WORKERS; i++) {
        pool.submit([&] {
            pthread_barrier_wait(&all_running);
            pool.submit([] {});
            std::promise<void> done;
            std::thread([&] {
                sleep(3600);
                done.set_value();
            }).detach();
            done.get_future().get();
        });
    }
    wait_to_be_killed();
}

/* One condition announces both new work and results. */
static std::mutex desk;
static std::condition_variable changed;
static std::queue<void (*)()> jobs;
static bool answered;
static pid_t clerks[WORKERS];

static NOINLINE void post(void (*job)())
{
    std::lock_guard<std::mutex> guard(desk);
    jobs.push(job);
    changed.notify_all();
}

static NOINLINE void await_answer()
{
    std::unique_lock<std::mutex> guard(desk);
    changed.wait(guard, [] { return answered; });
}

static NOINLINE void serve_desk(pid_t *tid)
{
    announce_tid(tid);
    for (;;) {
        std::unique_lock<std::mutex> guard(desk);
        changed.wait(guard, [] { return !jobs.empty(); });
        void (*job)() = jobs.front();
        jobs.pop();
        guard.unlock();
        job();
    }
}

static NOINLINE void ask_desk()
{
    pthread_barrier_wait(&all_running);
    post([] {});
    await_answer();
    abort();
}

static NOINLINE void fill_desk(int parents)
{
    for (pid_t &tid : clerks) {
        std::thread(serve_desk, &tid).detach();
        await_asleep(&tid);
    }
    unseen_sleep_us(2000);
    pthread_barrier_init(&all_running, nullptr, parents);
    for (int i = 0; i < parents; i++)
        post(ask_desk);
    await_answer();
    abort();
}

static void starved_on_one_condition()
{
    fill_desk(WORKERS);
}

static void one_condition_and_a_worker_left()
{
    fill_desk(WORKERS - 1);
}

PLAY_SCENARIOS(SCENARIO(starved_on_one_condition), SCENARIO(one_condition_and_a_worker_left),
               SCENARIO(children_on_threads_of_their_own), SCENARIO(starved),
               SCENARIO(children_elsewhere))
