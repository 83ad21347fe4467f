import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.ref.WeakReference;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;
import java.util.stream.LongStream;

/** Platform threads that wait for locks and for each other. */
public final class Locks {
    static final class Ledger {}

    static final Ledger ledger = new Ledger();
    static final List<Thread> waiters = new ArrayList<>();

    static void startWaiters(int count, Scene.Step step) {
        for (int i = 0; i < count; i++)
            waiters.add(Scene.start("waiter-with-a-long-name-" + i, step));
        waiters.forEach(Scene::awaitAsleep);
    }

    static void readBalance() {
        synchronized (ledger) { // line: enters
            Thread.onSpinWait();
        }
    }

    static void sleepUnderMonitor() throws Exception {
        synchronized (ledger) {
            startWaiters(3, Locks::readBalance);
            Thread.sleep(200); // line: sleeps
        }
    }

    static void computeUnderMonitor() {
        synchronized (ledger) {
            for (int i = 0; i < 3; i++)
                waiters.add(Scene.start("waiter", Locks::readBalance));
            while (waiters.stream().anyMatch(each -> each.getState() != Thread.State.BLOCKED))
                Thread.onSpinWait();
            Scene.burn(700);
        }
    }

    static void readUnderMonitor() throws Exception {
        Socket socket = Scene.slowPeer(20);
        for (int i = 0; i < 5; i++) {
            socket.getOutputStream().write(1);
            synchronized (Locks.class) {
                socket.getInputStream().read();
            }
        }
    }

    /** Its only blocks under a monitor are the JDK's own, and a wait that lets the monitor go. */
    static void healthy() throws Exception {
        Socket socket = Scene.slowPeer(5);
        var input = new java.io.BufferedInputStream(socket.getInputStream());
        socket.getOutputStream().write(1);
        input.read();
        try (var selector = java.nio.channels.Selector.open()) {
            selector.select(5);
        }
        synchronized (ledger) {
            ledger.wait(5);
        }
        try {
            ledger.wait();
        } catch (IllegalMonitorStateException expected) {
            Thread.currentThread().interrupt();
        }
        try {
            Thread.sleep(1000);
        } catch (InterruptedException expected) {
            System.out.println("interrupted");
        }
        Thread sleeper = Scene.start("sleeper", () -> {
            try {
                Thread.sleep(60_000);
            } catch (InterruptedException expected) {
                System.out.println("woken");
            }
        });
        Scene.awaitAsleep(sleeper);
        sleeper.interrupt();
        sleeper.join();
        Process child = new ProcessBuilder("sleep", "0.1").start();
        child.getInputStream().readAllBytes();
        System.out.println(child.waitFor());
    }

    static void take(Lock lock) {
        lock.lock();
        lock.unlock();
    }

    static void holdAgainst(Lock held, Lock wanted) throws Exception {
        held.lock();
        startWaiters(3, () -> take(wanted));
        Thread.sleep(100);
        held.unlock();
    }

    static void concurrentLocks() throws Exception {
        Lock plain = new ReentrantLock();
        holdAgainst(plain, plain);
        var shared = new ReentrantReadWriteLock();
        holdAgainst(shared.writeLock(), shared.readLock());
        var stamped = new StampedLock();
        holdAgainst(stamped.asReadLock(), stamped.asWriteLock());
    }

    /** One request that is woken again and again, and one that times out. */
    static void repeatedParks() throws Exception {
        Lock lock = new ReentrantLock();
        lock.lock();
        startWaiters(1, () -> take(lock));
        for (int i = 0; i < 5; i++) {
            LockSupport.unpark(waiters.get(0));
            Scene.awaitAsleep(waiters.get(0));
        }
        Scene.start("impatient", () -> lock.tryLock(50, TimeUnit.MILLISECONDS)).join();
        lock.unlock();
    }

    static void wakeUp(Scene.Step sleep, Scene.Step wake) throws Exception {
        Thread sleeper = Scene.start("sleeper", sleep);
        Scene.awaitAsleep(sleeper);
        wake.run();
        sleeper.join();
    }

    static void wakers() throws Exception {
        var semaphore = new Semaphore(0);
        wakeUp(semaphore::acquire, semaphore::release);
        var latch = new CountDownLatch(1);
        wakeUp(latch::await, latch::countDown);
        var future = new CompletableFuture<Integer>();
        wakeUp(future::join, () -> future.complete(1));
        Lock lock = new ReentrantLock();
        Condition condition = lock.newCondition();
        wakeUp(() -> {
            lock.lock();
            condition.await();
            lock.unlock();
        }, () -> {
            lock.lock();
            condition.signal();
            lock.unlock();
        });
    }

    static native void sleepUnderMutex();

    static void jni() {
        System.load(System.getProperty("library"));
        sleepUnderMutex();
    }

    /** A second exit waits for the first, as when a program exits after SIGTERM. */
    static void exitsTwice() {
        Runtime.getRuntime().addShutdownHook(new Thread(
            () -> Scene.awaitAsleep(Scene.start("second \uD83D\uDE80", () -> System.exit(0)))));
        System.exit(0);
    }

    static void awaitCollection() throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(1);
        WeakReference<Thread> worker = new WeakReference<>(pool.submit(Thread::currentThread).get());
        WeakReference<Object> forgotten = new WeakReference<>(pool);
        pool.shutdown();
        for (pool = null; worker.get() != null || forgotten.get() != null; Thread.sleep(50))
            System.gc();
    }

    /** The JVM does not list the thread, but answers for its id. */
    static void awaitRestingWatchdog() throws Exception {
        long[] ids = LongStream.range(1, new Thread().getId()).toArray();
        for (int rests = 0; rests < 5; Thread.sleep(20)) {
            for (ThreadInfo info : ManagementFactory.getThreadMXBean().getThreadInfo(ids)) {
                if (info != null && info.getThreadName().equals("lockprof"))
                    rests = info.isInNative() ? 0 : rests + 1;
            }
        }
        System.out.println("rests");
    }

    public static void main(String[] arguments) throws Exception {
        Scene.play(Locks.class, arguments);
    }
}
