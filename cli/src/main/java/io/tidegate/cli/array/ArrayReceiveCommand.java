package io.tidegate.cli.array;

import io.tidegate.Contact;
import io.tidegate.TidegateException;
import io.tidegate.arrays.ArrayReader;
import io.tidegate.arrays.ReaderRank;
import io.tidegate.arrays.ZarrGroup;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import io.tidegate.cli.base.Contacts;
import io.tidegate.cli.base.Exit;
import io.tidegate.cli.base.InputException;
import io.tidegate.cli.base.ListenOptions;
import io.tidegate.cli.base.ManagerOptions;
import io.tidegate.cli.base.Messages;
import io.tidegate.cli.base.Session;
import io.tidegate.cli.base.TraceOption;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code tidegate array receive}. It belongs to the main thread. */
@Command(
        name = "receive",
        customSynopsis = "tidegate array receive STREAM OUT.zarr (--from CONTACT... | --listen ADDR) [OPTION]...",
        description = {
            "Keep a stream's whole steps in a new Zarr v3 group, whose first axis is the step.",
            "Exits 0 at the stream's end, and 1 if steps are lacking that it was not told to drop."
        },
        footerHeading = "%nExamples:%n",
        footer = {"  tidegate array receive run out.zarr --from run/writers/ --select 'heat[:,:,128]' --select time"})
final class ArrayReceiveCommand implements Callable<Integer> {
    @Parameters(index = "0", paramLabel = "STREAM", description = "The stream's name.")
    String stream = "";

    @Parameters(index = "1", paramLabel = "OUT.zarr", description = "A folder that is new or empty.")
    Path folder = Path.of("");

    @Option(
            names = "--from",
            paramLabel = "CONTACT",
            description = "A writer, or the folder of the writers' contact files. May be repeated.")
    List<String> from = new ArrayList<>();

    @Mixin
    ListenOptions listen = new ListenOptions();

    @Option(
            names = "--select",
            paramLabel = "SLICES",
            description = "Keep only this, as in 'heat[:,0:64:2,128]'. May be repeated.")
    List<String> selections = new ArrayList<>();

    @Option(
            names = "--rank",
            paramLabel = "R/N",
            description = "Be rank R, from 0, of N that write the group together.")
    @Nullable
    String rank;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            description = "The longest wait for a step, or for its cells. Default: 1h.")
    String timeout = "1h";

    @Mixin
    ManagerOptions manager = new ManagerOptions();

    @Mixin
    TraceOption trace = new TraceOption();

    @Override
    public Integer call() {
        listen.orDial("--from", from.isEmpty() ? null : from.get(0));
        Duration patience = Units.parseDuration(timeout);
        ZarrGroup group = ZarrGroup.at(folder, selections);
        ReaderRank place = rank == null ? null : place(rank);
        AttrList settings = manager.settings().merge(listen.settings()).merge(trace.settings());
        boolean counts = place != null && place.rank() == 0;
        try (Session session = Session.open(counts ? settings.with("contact-file", meeting()) : settings)) {
            List<Contact> writers = from.stream().map(Contacts::parse).toList();
            ArrayReader reader = place == null
                    ? ArrayReader.open(session.manager(), stream, writers, AttrList.empty())
                    : ArrayReader.open(session.manager(), stream, writers, AttrList.empty(), place);
            if (writers.isEmpty() || counts) {
                Messages.say("waiting for " + (counts ? "the other ranks" : "the writers of '" + stream + "'") + " at "
                        + session.listen());
            }
            group.write(reader, patience);
            Messages.say(folder + " holds " + Messages.count(group.steps(), "step")
                    + (group.missed() == 0 ? "" : ", and lacks " + group.missed()));
            boolean drops = session.setting("overflow")
                    .filter(policy -> policy.matches("latest|drop-oldest"))
                    .isPresent();
            return group.missed() == 0 || drops ? Exit.DONE : Exit.FAILED;
        } catch (IOException e) {
            throw new TidegateException(
                    "cannot write " + folder + ", which holds " + Messages.count(group.steps(), "step") + ": "
                            + Messages.reason(e),
                    e);
        }
    }

    private ReaderRank place(String text) {
        if (!text.matches("\\d{1,7}/\\d{1,7}") || from.isEmpty()) {
            throw new InputException("--rank takes R/N, as in 0/4, and needs --from");
        }
        String[] numbers = text.split("/", 2);
        return new ReaderRank(
                "zarr", Integer.parseInt(numbers[0]), Integer.parseInt(numbers[1]), Contact.of(meeting()));
    }

    /** The ranks share the group's file system, so rank 0's contact file lies beside it. */
    private Path meeting() {
        return Path.of(folder.toAbsolutePath().normalize() + ".ranks");
    }
}
