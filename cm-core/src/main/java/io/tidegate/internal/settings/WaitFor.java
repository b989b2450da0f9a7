package io.tidegate.internal.settings;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import java.util.List;

/**
 * One item of {@code wait-for}: how many subscribers a stream has before its first event.
 *
 * @param stream empty for any
 */
public record WaitFor(String stream, int subscribers) {
    static WaitFor parse(String text) {
        int colon = text.lastIndexOf(':');
        String count = text.substring(colon + 1);
        if (!count.matches("[0-9]{1,9}")) {
            throw new AttrException("expected a number of subscribers, as in 2, or in readings:2 for one stream");
        }
        return new WaitFor(text.substring(0, Math.max(colon, 0)), Integer.parseInt(count));
    }

    /** Returns the count for a stream. Of the items that apply, the last holds. */
    public static int of(String stream, AttrList settings) {
        return settings.find(Keys.WAIT_FOR).orElse(List.of()).stream()
                .filter(item -> item.stream.isEmpty() || item.stream.equals(stream))
                .mapToInt(WaitFor::subscribers)
                .reduce(0, (earlier, last) -> last);
    }
}
