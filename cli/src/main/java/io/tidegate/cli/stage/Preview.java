package io.tidegate.cli.stage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.tidegate.cli.base.Messages;
import io.tidegate.cli.stage.Wire.Entry;
import io.tidegate.cli.stage.Wire.Held;
import io.tidegate.cli.stage.Wire.Kind;
import io.tidegate.cli.stage.Wire.Need;
import io.tidegate.cli.stage.Wire.Place;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Answers a dry run's entries as {@link IncomingTree} would, and changes nothing. Links are numbered with the files. The transfer's thread owns it. */
final class Preview {
    private enum State {
        THERE,
        NEW,
        REFUSED
    }

    private record Level(Path path, State state) {}

    private final Transfer transfer;
    private final Fingerprints fingerprints = new Fingerprints();
    private final Deque<Level> levels = new ArrayDeque<>();
    private long nextFile;

    Preview(Transfer transfer, byte @Nullable [] into) {
        this.transfer = transfer;
        var top = new Level(transfer.destination().root, State.THERE);
        for (String component : into == null ? new String[0] : new String(into, ISO_8859_1).split("/", -1)) {
            Path inner = top.path.resolve(Names.component(component.getBytes(ISO_8859_1)));
            boolean there = top.state == State.THERE && Files.exists(inner, NOFOLLOW_LINKS);
            if (there && !Files.isDirectory(inner, NOFOLLOW_LINKS)) {
                throw new StageException(
                        "cannot make the folder " + Names.show(inner) + ": a file or a link has that name");
            }
            top = new Level(inner, there ? State.THERE : State.NEW);
        }
        levels.push(top);
    }

    /** Returns the folder in which the paths would arrive, with no marker in it. */
    Place place() {
        Level top = levels.getLast();
        try {
            return top.state == State.THERE
                    ? ReceiverFolder.describe(top.path.resolve(".tidegate-here-" + transfer.name()), Stat.of(top.path))
                    : new Place(Names.bytes(top.path.resolve(transfer.name())), "", 0, 0);
        } catch (IOException e) {
            throw new StageException("read", top.path, e);
        }
    }

    List<Held> offer(List<Entry> entries) {
        var held = new ArrayList<Held>();
        for (Entry entry : entries) {
            switch (entry.kind()) {
                case FILE, LINK -> held.add(look(entry, nextFile++));
                case ENTER -> levels.push(enter(entry));
                case LEAVE -> {
                    if (levels.size() == 1) {
                        throw new StageException("refused to leave the receiver's folder");
                    }
                    levels.pop();
                }
                default -> {}
            }
        }
        return held;
    }

    private Level enter(Entry entry) {
        Level folder = levels.element();
        Path path = folder.path.resolve(Names.component(entry.name()));
        try {
            Stat found = folder.state == State.THERE ? Stat.ifExists(path) : null;
            if (found == null || found.isFolder()) {
                return new Level(path, found == null && folder.state == State.THERE ? State.NEW : folder.state);
            }
            transfer.replacements().check(path, found, entry);
            return new Level(path, State.NEW);
        } catch (IOException e) {
            transfer.notices().refuse(path, Messages.reason(e));
            return new Level(path, State.REFUSED);
        }
    }

    private Held look(Entry entry, long number) {
        Level folder = levels.element();
        Path path = folder.path.resolve(Names.component(entry.name()));
        try {
            Stat found = folder.state == State.THERE ? Stat.ifExists(path) : null;
            if (folder.state == State.THERE && found == null && !Files.isWritable(folder.path) && levels.size() == 1) {
                throw new AccessDeniedException(path.toString());
            }
            if (found == null) {
                return Held.of(number, folder.state == State.REFUSED ? Need.NOTHING : Need.DATA);
            } else if (entry.kind() == Kind.FILE) {
                return EarlierCopy.at(path, entry, number, transfer, fingerprints)
                        .held();
            } else if (found.isLink() && Files.readSymbolicLink(path).equals(Names.path(entry.target()))) {
                return Held.of(number, Need.NO_PROOF);
            }
            transfer.replacements().check(path, found, entry);
            return Held.of(number, Need.DATA);
        } catch (IOException e) {
            transfer.notices().refuse(path, Messages.reason(e));
            return Held.of(number, Need.NOTHING);
        }
    }
}
