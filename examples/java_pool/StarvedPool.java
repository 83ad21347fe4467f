/** Orders and their items share one pool, so eight orders at once leave no worker for any item. */
public final class StarvedPool {
    public static void main(String[] arguments) throws InterruptedException {
        var workers = Orders.pool("worker", Orders.WORKERS);
        Orders.serve(workers, workers);
    }
}
