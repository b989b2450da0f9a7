package io.tidegate.examples.telemetry;

/** The service's next version, whose record has gained a field. It takes the same arguments. */
public final class UpgradedService {
    record WiderReading(long number, String site, double celsius) {}

    private UpgradedService() {}

    public static void main(String[] args) throws InterruptedException {
        Service.run(args, WiderReading.class, number -> new WiderReading(number, "roof", Service.celsius(number)));
    }
}
