package io.tidegate.cli.stage;

import io.tidegate.PeerLostException;
import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.ListenOptions;
import io.tidegate.cli.base.LogLines;
import io.tidegate.cli.base.ManagerOptions;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Output;
import io.tidegate.cli.base.Session;
import io.tidegate.cli.base.TraceOption;
import io.tidegate.cli.stage.Wire.Hello;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tidegate stage receive}. The main thread starts it, and each transfer's thread reports to it under its lock. */
@Command(
        name = "receive",
        customSynopsis = "tidegate stage receive DIR --listen ADDR [--senders N] [OPTION]...",
        description = {
            "Receive files and folders into DIR, from any number of senders at once.",
            "The pull.* attributes set when their data may cross."
        },
        footerHeading = "%nExamples:%n",
        footer = {
            "  tidegate stage receive /data/in --listen 127.0.0.1:7000",
            "  tidegate stage receive in --contact-file run/stage.contact --senders 4",
            "  tidegate stage receive in --listen eth0:7000 --attrs pull.windows=22:00..06:00"
        })
final class ReceiveCommand implements Callable<Integer> {
    @Parameters(paramLabel = "DIR", description = "Where files arrive. It is created if need be.")
    String folder = "";

    @Mixin
    ListenOptions listen = new ListenOptions();

    @Option(
            names = "--senders",
            paramLabel = "N",
            description = "Exit after N senders have ended, with 1 if any failed. Default: run on.")
    @Nullable
    Integer senders;

    @Option(names = "--json", description = "Print one line of JSON for each sender, as it ends.")
    boolean json;

    @Mixin
    ManagerOptions manager = new ManagerOptions();

    @Mixin
    TraceOption trace = new TraceOption();

    private int running;
    private long ended;
    private boolean failed;

    @Override
    public Integer call() throws InterruptedException {
        if (senders != null && senders < 1) {
            throw new InputException("--senders must be 1 or more, not " + senders);
        }
        if (listen.settings().isEmpty()) {
            throw new InputException("say where to wait for senders: --listen ADDR or --contact-file FILE");
        }
        AttrList settings = manager.settings().merge(listen.settings()).merge(trace.settings());
        LogLines.hideStreams();
        try (Session session = Session.open(settings)) {
            var destination = new Destination(Names.arguments(List.of(folder)).get(0));
            session.manager()
                    .subscribe(Wire.HELLO_STREAM, Hello.class, Wire.STREAM_SETTINGS)
                    .onEvent((hello, info) -> start(
                            new Intake(
                                    session,
                                    destination,
                                    hello,
                                    info.publisher().name()),
                            info.publisher().name()));
            Messages.say("waiting for " + (senders == null ? "senders" : Messages.count(senders, "sender")) + " at "
                    + session.listen());
            return awaitSenders();
        }
    }

    /** Transfers that are under way when the count is reached may finish. */
    private synchronized int awaitSenders() throws InterruptedException {
        while (senders == null || ended < senders || running > 0) {
            wait();
        }
        return failed ? Exit.FAILED : Exit.DONE;
    }

    private synchronized void start(Intake intake, String sender) {
        running++;
        new Thread(() -> serve(intake, sender), "tidegate-stage-" + sender).start();
    }

    private void serve(Intake intake, String sender) {
        String error = null;
        try {
            intake.run();
        } catch (PeerLostException e) {
            error = "it was lost before the end, and can resume when it is run again";
        } catch (RuntimeException e) {
            // Whatever one sender causes, the others go on.
            error = e instanceof TidegateException ? e.getMessage() : e.toString();
        }
        end(sender, intake.totals, error, intake.hello);
    }

    private synchronized void end(String sender, Totals totals, @Nullable String error, Hello hello) {
        if (hello.dryRun()) {
            Messages.say("sender " + sender + " has made a dry run");
            running--;
            notifyAll();
            return;
        }
        boolean ok = error == null && totals.failed == 0;
        if (error != null) {
            Messages.say("sender " + sender + " failed: " + error);
        } else if (!(ok && json)) {
            Messages.say((ok ? "" : "incomplete: ") + "received from " + sender + ": " + totals.describe());
        }
        try {
            if (json) {
                Output.standard().printJson(totals.json(ok, out -> {
                    out.writeStringField("sender", sender);
                    out.writeStringField("error", error);
                }));
            }
        } catch (IOException | TidegateException e) {
            failed |= Exit.report(e) != Exit.DONE;
        }
        // A watch is many transfers, and a last send follows it.
        failed |= !ok && !hello.watches();
        running--;
        ended += hello.watches() ? 0 : 1;
        notifyAll();
    }
}
