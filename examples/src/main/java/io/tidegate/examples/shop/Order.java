package io.tidegate.examples.shop;

/** What a till publishes. Each till numbers its own orders from 1. */
public record Order(String till, long number, long cents) {}
