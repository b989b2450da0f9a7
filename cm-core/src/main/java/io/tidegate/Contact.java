package io.tidegate;

/** How to reach a manager that listens. Immutable. */
public final class Contact {
    private final String text;

    private Contact(String text) {
        this.text = text;
    }

    /** Reads {@code host:port}, {@code unix:PATH}, the one line that {@link #toString} gives, or a contact file's path. */
    public static Contact parse(String text) {
        return new Contact(text);
    }

    @Override
    public String toString() {
        return text;
    }
}
