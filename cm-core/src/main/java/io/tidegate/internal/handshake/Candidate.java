package io.tidegate.internal.handshake;

/** One way to carry a connection's events. The provider is empty for a transport that has none. */
record Candidate(String transport, String provider) {
    static Candidate named(String name) {
        int slash = name.indexOf('/');
        return slash < 0 ? new Candidate(name, "") : new Candidate(name.substring(0, slash), name.substring(slash + 1));
    }

    String name() {
        return provider.isEmpty() ? transport : transport + "/" + provider;
    }
}
