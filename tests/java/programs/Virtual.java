import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;

/** Virtual threads, for a scheduler with two carriers. */
public final class Virtual {
    static final class Ledger {}

    static final class Slow {
        static {
            Scene.unchecked(() -> Thread.sleep(30)).run();
        }
    }

    static final Ledger ledger = new Ledger();

    static void runAll(int count, Scene.Step step) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++)
            threads.add(Scene.startVirtual(step));
        for (Thread thread : threads)
            thread.join();
    }

    static void sleepInMonitor(long ms) throws InterruptedException {
        Ledger own = new Ledger();
        synchronized (own) {
            Thread.sleep(ms);
        }
    }

    static void sleeps() throws Exception {
        runAll(20, () -> sleepInMonitor(10));
    }

    static void reads() throws Exception {
        Socket socket = Scene.slowPeer(20);
        runAll(1, () -> {
            for (int i = 0; i < 5; i++) {
                socket.getOutputStream().write(1);
                synchronized (ledger) {
                    socket.getInputStream().read();
                }
            }
        });
    }

    static void readBalance() {
        synchronized (ledger) {
            Thread.onSpinWait();
        }
    }

    static void entersAndWaits() throws Exception {
        Thread waiter;
        synchronized (ledger) {
            waiter = Scene.startVirtual(Virtual::readBalance);
            Scene.awaitAsleep(waiter);
            Thread.sleep(50);
        }
        waiter.join();
        runAll(1, () -> {
            synchronized (ledger) {
                ledger.wait(20);
            }
        });
    }

    static void entersBehindABusyHolder() throws Exception {
        Thread waiter;
        runAll(1, Virtual::readBalance);
        synchronized (ledger) {
            waiter = Scene.startVirtual(Virtual::readBalance);
            while (waiter.getState() != Thread.State.BLOCKED)
                Thread.onSpinWait();
            Scene.burn(5);
        }
        waiter.join();
    }

    static void initialises() throws Exception {
        runAll(1, () -> {
            synchronized (ledger) {
                new Slow();
            }
        });
    }

    static void take(Lock lock) {
        lock.lock();
        lock.unlock();
    }

    static void holdLock(Lock lock, CountDownLatch taken, CountDownLatch done) throws Exception {
        lock.lock();
        taken.countDown();
        done.await();
        lock.unlock();
    }

    /** None of this keeps a carrier. */
    static void healthy() throws Exception {
        runAll(1, () -> {
            readBalance();
            Thread.sleep(10);
        });
        Lock lock = new ReentrantLock();
        CountDownLatch taken = new CountDownLatch(1), done = new CountDownLatch(1);
        Thread holder = Scene.startVirtual(() -> holdLock(lock, taken, done));
        taken.await();
        Scene.awaitAsleep(holder);
        List<Thread> waiters = new ArrayList<>();
        for (int i = 0; i < 10; i++) {
            waiters.add(Scene.startVirtual(() -> take(lock)));
            Scene.awaitAsleep(waiters.get(i));
        }
        Thread.sleep(100);
        done.countDown();
        for (Thread waiter : waiters)
            waiter.join();
    }

    static void holdMonitor(CountDownLatch taken, CountDownLatch done) throws Exception {
        synchronized (ledger) {
            taken.countDown();
            done.await();
        }
    }

    static void contends() throws Exception {
        CountDownLatch taken = new CountDownLatch(1), done = new CountDownLatch(1);
        Scene.startVirtual(() -> holdMonitor(taken, done));
        taken.await();
        Thread waiter = Scene.startVirtual(Virtual::readBalance);
        Scene.awaitAsleep(waiter);
        Thread.sleep(100);
        done.countDown();
        waiter.join();
    }

    static void neverEnds() throws Exception {
        for (int i = 0; i < 2; i++) {
            CountDownLatch never = new CountDownLatch(1);
            Ledger own = new Ledger();
            Scene.awaitAsleep(Scene.startVirtual(() -> {
                synchronized (own) {
                    never.await();
                }
            }));
        }
        Scene.hang();
    }

    static int total;

    static void churnOnce(Lock lock, int step) throws Exception {
        switch (step % 4) {
        case 0 -> {
            synchronized (ledger) {
                total++;
                if (step % 1000 == 0)
                    Thread.sleep(1);
            }
        }
        case 1 -> {
            lock.lock();
            Thread.yield();
            lock.unlock();
        }
        case 2 -> {
            if (lock.tryLock(100, java.util.concurrent.TimeUnit.MICROSECONDS))
                lock.unlock();
        }
        default -> Thread.sleep(1);
        }
    }

    /** Virtual and short-lived platform threads that all fight for one monitor and one lock. */
    static void churns() throws Exception {
        Lock lock = new ReentrantLock();
        var steps = new java.util.concurrent.atomic.AtomicInteger();
        Scene.Step work = () -> {
            for (int i = 0; i < 4; i++)
                churnOnce(lock, steps.getAndIncrement());
        };
        for (int round = 0; round < Integer.getInteger("rounds", 40); round++) {
            Thread platform = Scene.start("platform", work);
            runAll(499, work);
            platform.join();
        }
        System.out.println(total);
    }

    /** Prints the count and the median, in nanoseconds, of JFR's pins of a millisecond or more. */
    static void besideJfr() throws Exception {
        Path file = Path.of("pins.jfr");
        try (Recording recording = new Recording()) {
            recording.enable("jdk.VirtualThreadPinned").withThreshold(Duration.ofMillis(1));
            recording.start();
            long ms = Long.getLong("ms", 50);
            runAll(Integer.getInteger("pins", 41), () -> sleepInMonitor(ms));
            recording.stop();
            recording.dump(file);
        }
        long[] durations = RecordingFile.readAllEvents(file).stream()
            .mapToLong(event -> event.getDuration().toNanos()).sorted().toArray();
        System.out.println(durations.length + " " + durations[durations.length / 2]);
    }

    public static void main(String[] arguments) throws Exception {
        Scene.play(Virtual.class, arguments);
    }
}
