package io.tidegate.benchmarks.speed;

/** A bound on a row's ratio, or on its figure if it has no peer. */
record Target(Kind kind, double bound) {
    enum Kind {
        AT_LEAST("≥"),
        AT_MOST("≤"),
        UNDER("<");

        final String sign;

        Kind(String sign) {
            this.sign = sign;
        }
    }

    static Target atLeast(double bound) {
        return new Target(Kind.AT_LEAST, bound);
    }

    static Target atMost(double bound) {
        return new Target(Kind.AT_MOST, bound);
    }

    static Target under(double bound) {
        return new Target(Kind.UNDER, bound);
    }

    boolean metBy(double value) {
        return switch (kind) {
            case AT_LEAST -> value >= bound;
            case AT_MOST -> value <= bound;
            case UNDER -> value < bound;
        };
    }
}
