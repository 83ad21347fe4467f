import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** A service whose orders each price their items in child tasks. */
final class Orders {
    static final int WORKERS = 8;
    private static final int REQUEST_THREADS = 200;

    /** Stands for a burst of traffic: the first orders all start before any goes on. */
    private static final CountDownLatch burst = new CountDownLatch(WORKERS);

    static ExecutorService pool(String name, int size) {
        AtomicInteger count = new AtomicInteger();
        return Executors.newFixedThreadPool(size, task -> {
            Thread thread = new Thread(task, name + "-" + count.incrementAndGet());
            thread.setDaemon(true);
            return thread;
        });
    }

    static int priceOrder(Executor items) {
        awaitBurst();
        var first = CompletableFuture.supplyAsync(() -> 20, items);
        var second = CompletableFuture.supplyAsync(() -> 22, items);
        CompletableFuture.allOf(first, second).join();
        return first.join() + second.join();
    }

    static int handleRequest(Executor orders, Executor items) {
        return CompletableFuture.supplyAsync(() -> priceOrder(items), orders).join();
    }

    static void serve(Executor orders, Executor items) throws InterruptedException {
        ExecutorService requests = pool("request", REQUEST_THREADS);
        for (int i = 0; i < REQUEST_THREADS; i++)
            requests.execute(() -> handleRequest(orders, items));
        System.out.println(REQUEST_THREADS + " requests sent");
        requests.shutdown();
        requests.awaitTermination(1, TimeUnit.DAYS);
        System.out.println("all served");
    }

    private static void awaitBurst() {
        burst.countDown();
        try {
            burst.await();
        } catch (InterruptedException interruption) {
            Thread.currentThread().interrupt();
        }
    }
}
