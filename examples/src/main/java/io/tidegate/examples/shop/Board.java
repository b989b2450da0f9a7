package io.tidegate.examples.shop;

import io.tidegate.attr.AttrList;

/** Shows each till's latest invoice. It keeps no place, and asks only for the newest of each key, however long it was away. */
public final class Board {
    private Board() {}

    public static void main(String[] args) throws InterruptedException {
        Service.open("board")
                .subscribe("invoices", Invoice.class, AttrList.parse("overflow=latest"))
                .from(Service.OTHERS)
                .onEvent(invoice -> System.out.println(invoice.till() + " is at order " + invoice.order()));
        Service.stay();
    }
}
