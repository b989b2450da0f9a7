package io.tidegate.examples.shop;

import io.tidegate.Publication;

/** Takes so many orders, a hundred a second, and carries on after the last that is in its log. */
public final class Till {
    private Till() {}

    public static void main(String[] args) throws InterruptedException {
        String name = args[0];
        long orders = Long.parseLong(args[1]);
        Publication<Order> sales = Service.publish(Service.open(name), name, "orders", Order.class);
        for (long number = sales.lastSequence() + 1; number <= orders; number++) {
            sales.awaitStored(sales.submit(new Order(name, number, 100 * number)), Service.PATIENCE);
            System.out.println("stored " + number);
            Thread.sleep(10);
        }
        System.out.println("all " + orders + " orders are stored");
        Service.stay();
    }
}
