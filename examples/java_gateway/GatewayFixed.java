import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;

/** The same with a ReentrantLock, under which a virtual thread can leave its carrier. */
public final class GatewayFixed {
    static final class PriceCache {
        private final ReentrantLock lock = new ReentrantLock();
        private int price;
        private int usesLeft;

        int price() {
            lock.lock();
            try {
                if (usesLeft-- == 0) {
                    price = Shop.askPricing();
                    usesLeft = 199;
                }
                return price;
            } finally {
                lock.unlock();
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        var caches = Stream.generate(PriceCache::new).limit(Shop.TENANTS).toList();
        Shop.serve(arguments, tenant -> caches.get(tenant).price());
    }
}
