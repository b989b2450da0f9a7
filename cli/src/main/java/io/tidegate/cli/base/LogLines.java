package io.tidegate.cli.base;

import io.tidegate.Publication;
import io.tidegate.Subscription;
import org.jspecify.annotations.Nullable;
import org.slf4j.ILoggerFactory;
import org.slf4j.IMarkerFactory;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.BasicMarkerFactory;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.NOPMDCAdapter;
import org.slf4j.spi.MDCAdapter;
import org.slf4j.spi.SLF4JServiceProvider;

/** Shows the library's warnings and errors as the command's own lines. Public only so that SLF4J can create it. */
public final class LogLines implements SLF4JServiceProvider {
    private static volatile boolean hidesStreams;

    private final IMarkerFactory markers = new BasicMarkerFactory();
    private final MDCAdapter context = new NOPMDCAdapter();

    /** Named by a property and not as a service, so that a class path which holds this jar keeps its own logging. */
    static void install() {
        System.setProperty("slf4j.provider", LogLines.class.getName());
        System.setProperty("slf4j.internal.verbosity", "WARN");
    }

    /** For a command whose streams are its own affair, and which reports their failures in its own words. */
    public static void hideStreams() {
        hidesStreams = true;
    }

    @Override
    public ILoggerFactory getLoggerFactory() {
        return Warnings::new;
    }

    @Override
    public IMarkerFactory getMarkerFactory() {
        return markers;
    }

    @Override
    public MDCAdapter getMDCAdapter() {
        return context;
    }

    @Override
    public String getRequestedApiVersion() {
        return "2.0";
    }

    @Override
    public void initialize() {}

    private static final class Warnings extends LegacyAbstractLogger {
        private static final long serialVersionUID = 1L;

        Warnings(String name) {
            this.name = name;
        }

        @Override
        protected void handleNormalizedLoggingCall(
                Level level,
                @Nullable Marker marker,
                String pattern,
                Object @Nullable [] arguments,
                @Nullable Throwable cause) {
            String text = MessageFormatter.basicArrayFormat(pattern, arguments);
            if (cause != null) {
                String why = cause.getMessage() == null ? cause.toString() : cause.getMessage();
                text = text.contains(why) ? text : text + ": " + why;
            }
            Messages.sayOnce(text);
        }

        @Override
        protected @Nullable String getFullyQualifiedCallerName() {
            return null;
        }

        @Override
        public boolean isTraceEnabled() {
            return false;
        }

        @Override
        public boolean isDebugEnabled() {
            return false;
        }

        @Override
        public boolean isInfoEnabled() {
            return false;
        }

        @Override
        public boolean isWarnEnabled() {
            return !hidesStreams
                    || !(Publication.class.getName().equals(name)
                            || Subscription.class.getName().equals(name));
        }

        @Override
        public boolean isErrorEnabled() {
            return true;
        }
    }
}
