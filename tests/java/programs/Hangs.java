import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Programs that hang, and healthy ones that look as if they did. */
public final class Hangs {
    static final class Account {}

    static final int WORKERS = 3, UPSTREAM = 5;
    static final CountDownLatch pair = new CountDownLatch(2), burst = new CountDownLatch(WORKERS);

    static void meet(CountDownLatch latch) {
        latch.countDown();
        Scene.unchecked(latch::await).run();
    }

    static void under(Object lock, Runnable inside) {
        if (lock instanceof Lock concurrent) {
            concurrent.lock();
            inside.run();
            concurrent.unlock();
        } else {
            synchronized (lock) {
                inside.run();
            }
        }
    }

    static void transfer(Object from, Object to) {
        under(from, () -> {
            meet(pair);
            under(to, () -> {});
        });
    }

    static void cross(Object first, Object second) throws Exception {
        Scene.start("left", () -> transfer(first, second));
        Scene.start("right", () -> transfer(second, first));
        pair.await();
        Scene.hang();
    }

    static void monitors() throws Exception {
        cross(new Account(), new Account());
    }

    static void locks() throws Exception {
        cross(new ReentrantLock(), new ReentrantLock());
    }

    static void mixed() throws Exception {
        cross(new Account(), new ReentrantReadWriteLock().writeLock());
    }

    static void crossVirtually(Object first, Object second) throws Exception {
        Scene.startVirtual(() -> transfer(first, second));
        Scene.startVirtual(() -> transfer(second, first));
        pair.await();
        Scene.hang();
    }

    static void virtualMonitors() throws Exception {
        crossVirtually(new Account(), new Account());
    }

    static void virtualLocks() throws Exception {
        crossVirtually(new ReentrantLock(), new ReentrantLock());
    }

    static void upgrade() throws Exception {
        var lock = new ReentrantReadWriteLock();
        Scene.start("left", () -> under(lock.readLock(), lock.writeLock()::lock));
        Scene.hang();
    }

    static void join() throws Exception {
        Account account = new Account();
        Scene.start("left", () -> under(account, Scene.unchecked(
            () -> Scene.start("right", () -> under(account, () -> {})).join())));
        Scene.hang();
    }

    static void forgetsToUnlock() throws Exception {
        Lock lock = new ReentrantLock();
        Scene.start("left", lock::lock).join();
        Scene.start("right", lock::lock);
        Scene.hang();
    }

    /** One thread is slow, and the others only queue behind it. */
    static void queue() throws Exception {
        Account account = new Account();
        Lock lock = new ReentrantLock();
        Scene.start("slow", () -> under(account, () -> under(lock, () -> {
            Scene.start("left", () -> under(account, () -> {}));
            Scene.start("right", () -> under(lock, () -> {}));
            Scene.unchecked(() -> Thread.sleep(600_000)).run();
        })));
        Scene.hang();
    }

    /** Its threads wrap their workers, and its tasks are wrapped too. */
    static ExecutorService pool(String name, int size) {
        AtomicInteger count = new AtomicInteger();
        return Executors.newFixedThreadPool(size,
            worker -> new Thread(() -> worker.run(), name + "-" + count.incrementAndGet()));
    }

    static Executor wrapping(Executor pool) {
        return task -> pool.execute(() -> task.run());
    }

    static CompletableFuture<Integer> child(Executor pool, long ms) {
        return CompletableFuture.supplyAsync(() -> {
            Scene.unchecked(() -> Thread.sleep(ms)).run();
            return 1;
        }, pool);
    }

    static void serve(Executor workers, Runnable parent) throws Exception {
        ExecutorService upstream = pool("upstream", UPSTREAM);
        for (int i = 0; i < UPSTREAM; i++)
            upstream.execute(() -> CompletableFuture.runAsync(() -> {
                meet(burst);
                parent.run();
            }, workers).join());
        burst.await();
        Scene.hang();
    }

    static void starveInJoin() throws Exception {
        Executor workers = wrapping(pool("worker", WORKERS));
        serve(workers, () -> child(workers, 0).thenApply(value -> value + 1).join());
    }

    static void starveInAllOf() throws Exception {
        Executor workers = pool("worker", WORKERS);
        serve(workers, () -> CompletableFuture.allOf(child(workers, 0), child(workers, 0),
                                                     child(workers, 0)).join());
    }

    static void starveInGet() throws Exception {
        ExecutorService workers = pool("worker", WORKERS), upstream = pool("upstream", UPSTREAM);
        Callable<Integer> parent = () -> {
            meet(burst);
            return workers.submit(() -> 1).get();
        };
        for (int i = 0; i < UPSTREAM; i++)
            upstream.submit(() -> workers.submit(parent).get());
        burst.await();
        Scene.hang();
    }

    /** Its queue is never full, so it never grows. */
    static void starveAtCoreSize() throws Exception {
        AtomicInteger count = new AtomicInteger();
        Executor workers = new ThreadPoolExecutor(WORKERS, 100, 1, TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(), worker -> new Thread(worker, "worker-" + count.incrementAndGet()));
        serve(workers, () -> child(workers, 0).join());
    }

    static void twoPools() throws Exception {
        Executor children = pool("child", WORKERS);
        serve(pool("worker", WORKERS), () -> child(children, 600_000).join());
    }

    static void commonPool() throws Exception {
        Executor common = ForkJoinPool.commonPool();
        serve(common, () -> child(common, 600_000).join());
    }

    static void withTimeout() throws Exception {
        Executor workers = pool("worker", WORKERS);
        serve(workers, () -> child(workers, 0).orTimeout(1, TimeUnit.HOURS).join());
    }

    static void eitherPool() throws Exception {
        Executor workers = pool("worker", WORKERS), other = pool("child", WORKERS);
        serve(workers, () -> CompletableFuture.anyOf(child(workers, 0), child(other, 600_000)).join());
    }

    /** The awaited task is still in the queue, but a thread outside the pool runs it. */
    static void runElsewhere() throws Exception {
        ExecutorService workers = pool("worker", WORKERS);
        serve(workers, Scene.unchecked(() -> {
            FutureTask<Void> task = new FutureTask<>(Scene.unchecked(() -> Thread.sleep(600_000)), null);
            Scene.awaitAsleep(Scene.start("helper", task::run));
            workers.execute(task);
            task.get();
        }));
    }

    public static void main(String[] arguments) throws Exception {
        Scene.play(Hangs.class, arguments);
    }
}
