package io.tidegate.spi;

/**
 * A way to carry events, chosen by its name in the {@code transport} setting.
 *
 * <p>Any thread may call it.
 */
public interface Transport extends Plugin {
    /** Makes this transport's part of one manager. It must be quick: native code and threads wait until needed. */
    Carrier open(CarrierHost host);
}
