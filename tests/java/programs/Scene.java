import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.locks.LockSupport;

/** What the programs share. They compile on JDK 17, so virtual threads are reached by reflection. */
final class Scene {
    interface Step {
        void run() throws Exception;
    }

    /** Runs the static method that the first argument names. */
    static void play(Class<?> program, String[] arguments) throws Exception {
        program.getDeclaredMethod(arguments[0]).invoke(null);
    }

    static Runnable unchecked(Step step) {
        return () -> {
            try {
                step.run();
            } catch (Exception failure) {
                failure.printStackTrace();
                Runtime.getRuntime().halt(1);
            }
        };
    }

    static Thread start(String name, Step step) {
        Thread thread = new Thread(unchecked(step), name);
        thread.start();
        return thread;
    }

    static Thread startVirtual(Step step) throws Exception {
        return (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class)
            .invoke(null, unchecked(step));
    }

    /** Returns once the thread has stayed asleep for a few looks in a row. */
    static void awaitAsleep(Thread thread) {
        for (int looks = 0; looks < 5; LockSupport.parkNanos(2_000_000)) {
            Thread.State state = thread.getState();
            looks = state == Thread.State.RUNNABLE || state == Thread.State.NEW ? 0 : looks + 1;
        }
    }

    static void burn(long ms) {
        for (long end = System.nanoTime() + ms * 1_000_000; System.nanoTime() < end;)
            Thread.onSpinWait();
    }

    /** A server on loopback that answers each byte after a while. Prints its address. */
    static Socket slowPeer(long ms) throws IOException {
        ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        Thread thread = new Thread(unchecked(() -> {
            Socket client = server.accept();
            while (client.getInputStream().read() >= 0) {
                Thread.sleep(ms);
                client.getOutputStream().write(1);
            }
        }), "peer");
        thread.setDaemon(true);
        thread.start();
        System.out.println("127.0.0.1:" + server.getLocalPort());
        return new Socket(server.getInetAddress(), server.getLocalPort());
    }

    /** Says so, and stays until it is killed. */
    static void hang() throws IOException {
        System.out.println("ready");
        System.in.read();
        Runtime.getRuntime().halt(0);
    }
}
