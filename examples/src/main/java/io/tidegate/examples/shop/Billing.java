package io.tidegate.examples.shop;

import io.tidegate.ConnectionManager;
import io.tidegate.Publication;

/** Turns orders into invoices. An order is handled only once its invoice is stored, so a crash may repeat one but loses none. */
public final class Billing {
    private Billing() {}

    public static void main(String[] args) throws InterruptedException {
        ConnectionManager cm = Service.open("billing");
        Publication<Invoice> invoices = Service.publish(cm, "billing", "invoices", Invoice.class);
        Service.subscribe(cm, "billing", "orders", Order.class).onEvent((order, info) -> {
            if (info.redelivered()) {
                invoices.reportRepeat();
            }
            var invoice = new Invoice(order.till(), order.number(), order.cents() * 6 / 5);
            invoices.awaitStored(invoices.submit(invoice), Service.PATIENCE);
            System.out.println("billed " + order.till() + " " + order.number());
        });
        Service.stay();
    }
}
