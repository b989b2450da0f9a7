package io.tidegate.examples.shop;

/** What billing makes of an order. */
public record Invoice(String till, long order, long centsWithTax) {}
