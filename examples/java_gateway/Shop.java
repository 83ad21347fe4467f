import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.IntConsumer;

/** What both gateways share: the pricing service on loopback, and the load. */
final class Shop {
    static final int TENANTS = 250;
    private static final int REPLY_MS = 10;
    private static final int OPEN_REQUESTS = 1000;

    private static ServerSocket pricing;

    /** The remote call. */
    static int askPricing() {
        try (Socket socket = new Socket(pricing.getInetAddress(), pricing.getLocalPort())) {
            return socket.getInputStream().read();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** Runs each request on a virtual thread of its own, and passes it a tenant. */
    static void serve(String[] arguments, IntConsumer handler) throws Exception {
        int requests = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 100_000;
        pricing = new ServerSocket(0, TENANTS, InetAddress.getLoopbackAddress());
        Thread.ofPlatform().daemon().name("pricing").start(Shop::accept);
        Semaphore room = new Semaphore(OPEN_REQUESTS);
        long start = System.nanoTime();
        try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int i = 0; i < requests; i++) {
                int tenant = i % TENANTS;
                room.acquire();
                executor.execute(() -> {
                    try {
                        handler.accept(tenant);
                    } finally {
                        room.release();
                    }
                });
            }
        }
        double seconds = (System.nanoTime() - start) / 1e9;
        System.out.printf("%d requests, %.0f a second%n", requests, requests / seconds);
    }

    private static void accept() {
        while (true) {
            try {
                Socket client = pricing.accept();
                Thread.ofPlatform().daemon().name("pricing").start(() -> answer(client));
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
    }

    private static void answer(Socket client) {
        try (client) {
            Thread.sleep(REPLY_MS);
            client.getOutputStream().write(42);
        } catch (IOException | InterruptedException failure) {
            failure.printStackTrace();
        }
    }
}
