/** Items have a pool of their own, so no task waits for work that is queued behind it. */
public final class StarvedPoolFixed {
    public static void main(String[] arguments) throws InterruptedException {
        Orders.serve(Orders.pool("worker", Orders.WORKERS), Orders.pool("item", Orders.WORKERS));
    }
}
