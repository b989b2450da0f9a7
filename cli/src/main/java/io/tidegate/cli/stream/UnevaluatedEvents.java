package io.tidegate.cli.stream;

import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.Notice;
import io.tidegate.Statistics;
import io.tidegate.cli.base.Messages;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reports the events on which {@code --where} failed, and decides whether the expression is at fault. An operand that
 * decides {@code &&} or {@code ||} hides the other's failure, so an evaluated event does not prove that every field
 * exists. It belongs to the main thread, but takes notices on any.
 */
final class UnevaluatedEvents {
    private static final Pattern ABSENT = Pattern.compile("it has no value for '(.*)'\\. Such events");

    /** Operators with which an expression can be false though an operand has failed. */
    private static final Pattern HIDES_FAILURE = Pattern.compile("&&|![\\s!]*\\(");

    private final String where;
    private final String stream;

    /** The names in the expression that printed events have had. */
    private final Set<String> fields = new HashSet<>();

    /** Those of them whose members no format describes. */
    private final Set<String> containers = new HashSet<>(Set.of("attrs"));

    private @Nullable Format lastFormat;
    private volatile List<String> absent = List.of();

    UnevaluatedEvents(String where, String stream) {
        this.where = where;
        this.stream = stream;
    }

    void note(Notice notice) {
        Matcher names = ABSENT.matcher(notice.toString());
        if (notice.kind() == Notice.Kind.FILTER_FAILED && names.find()) {
            absent = List.of(names.group(1).split("', '"));
        }
    }

    void printed(DynamicEvent event) {
        if (!event.format().equals(lastFormat)) {
            lastFormat = event.format();
            addFields(event.format());
        }
    }

    /**
     * Returns whether the expression is at fault. The library has already warned of the first failure, with the field.
     *
     * @param whole false after leaving at {@code --count}, before the publisher's last word
     */
    boolean report(Statistics.OfSubscription account, boolean whole) {
        if (account.unevaluated() == 0) {
            return false;
        }
        String events =
                (whole ? "" : "at least ") + Messages.count(account.unevaluated(), "event") + " of '" + stream + "'";
        if (account.evaluated() == 0 && account.received() == 0) {
            Messages.say("--where '" + where + "' could be evaluated on no event, and left out " + events);
            return true;
        }
        boolean wholeOnARejectedEvent = account.evaluated() > account.received()
                && !HIDES_FAILURE.matcher(where).find();
        List<String> unseen = absent.stream().filter(path -> !wasPrinted(path)).toList();
        if (!whole || wholeOnARejectedEvent || (account.received() > 0 && unseen.isEmpty())) {
            Messages.say("--where could not be evaluated on " + events);
            return false;
        }
        Messages.say("--where '" + where + "' could not be evaluated on " + events + ", and "
                + (unseen.isEmpty() ? "matched none" : "no event that matched has '" + unseen.get(0) + "'")
                + "; check the names and types, or guard a field that may be absent with has()");
        return true;
    }

    private void addFields(Format format) {
        for (int i = 0; i < format.size(); i++) {
            String name = format.name(i);
            Format.Type type = format.type(i);
            if (where.contains(name)) {
                fields.add(name);
                if (type.kind() == Format.Kind.RECORD && !type.isRecursive()) {
                    addFields(type.format());
                } else {
                    containers.add(name);
                }
            }
        }
    }

    private boolean wasPrinted(String path) {
        for (String name : path.split("[.\\[]", -1)) {
            if (containers.contains(name)) {
                return true;
            } else if (!fields.contains(name)) {
                return fields.contains(path);
            }
        }
        return true;
    }
}
