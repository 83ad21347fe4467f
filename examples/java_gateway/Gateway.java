import java.util.stream.Stream;

/** Asks a remote service inside `synchronized`, which on JDK 21 pins the carrier. */
public final class Gateway {
    static final class PriceCache {
        private int price;
        private int usesLeft;

        synchronized int price() {
            if (usesLeft-- == 0) {
                price = Shop.askPricing();
                usesLeft = 199;
            }
            return price;
        }
    }

    public static void main(String[] arguments) throws Exception {
        var caches = Stream.generate(PriceCache::new).limit(Shop.TENANTS).toList();
        Shop.serve(arguments, tenant -> caches.get(tenant).price());
    }
}
