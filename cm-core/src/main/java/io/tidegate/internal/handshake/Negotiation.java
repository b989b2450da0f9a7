package io.tidegate.internal.handshake;

import io.tidegate.Peer;
import io.tidegate.TransportStatus;
import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.internal.base.Text;
import io.tidegate.internal.handshake.OpenFailure.Kind;
import io.tidegate.spi.LinkSetup;
import io.tidegate.spi.Terms;
import io.tidegate.spi.UnavailableException;
import io.tidegate.spi.Wire;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One end of the choice of a transport: it takes messages and returns replies. The dialler proposes candidates in
 * turn, and announces the result. It does no I/O, but calls plugins, which may block. One thread at a time uses it.
 */
final class Negotiation {
    private static final Key<String> TYPE = Key.text("type");
    private static final Key<String> TRANSPORT = Key.text("transport");
    private static final Key<String> PROVIDER = Key.text("provider");
    private static final Key<AttrList> OFFER = Key.nested("offer");
    private static final Key<String> REASON = Key.text("reason");
    private static final Key<String> AWAITED = Key.text("awaited");
    private static final Key<Long> PATIENCE = Key.integer("patience-ns", 0, Long.MAX_VALUE);
    private static final Key<List<AttrList>> REJECTED = Key.nested("rejected").list();
    private static final int MAX_OFFER_BYTES = Handshake.MAX_MESSAGE_BYTES / 2;

    private final Carriers carriers;
    private final boolean dialler;
    private final AttrList settings;
    private final String localAddress;
    private final byte[] secret;

    private @Nullable Hello own;
    private @Nullable Hello peer;
    private @Nullable TransportCandidates candidates;
    private @Nullable Trial trial;
    private @Nullable OpenFailure failure;
    private @Nullable String refusal;
    private boolean agreed;

    private long pause;
    private long timeLeft = Long.MAX_VALUE;

    Negotiation(Carriers carriers, boolean dialler, AttrList settings, String localAddress, byte[] secret) {
        this.carriers = carriers;
        this.dialler = dialler;
        this.settings = settings;
        this.localAddress = localAddress;
        this.secret = secret;
    }

    /** Tells a dialler how many nanoseconds are left of its whole dial. */
    void setTimeLeft(long nanos) {
        timeLeft = nanos;
    }

    /** Returns this end's first message. */
    AttrList start(String name) {
        own = carriers.hello(name, settings);
        return message("hello").merge(own.encode());
    }

    /**
     * Returns a refusal, as this end's first message in place of {@link #start}'s. It fails only at the peer's hello,
     * since closing a socket with bytes unread resets it, and the refusal could be lost.
     */
    AttrList refuse(String reason) {
        refusal = reason;
        return message("refuse").with(REASON, reason);
    }

    /** Takes the peer's next message, and returns the reply if there is one. Send that even after a failure. */
    @Nullable
    AttrList receive(AttrList message) {
        pause = 0;
        try {
            String type = message.get(TYPE);
            if (candidates != null) {
                return dialler
                        ? continueDialler(type, message, candidates)
                        : continueListener(type, message, candidates);
            }
            if (refusal != null || (dialler && type.equals("refuse"))) {
                failure = new OpenFailure(Kind.FINAL, refusal != null ? refusal : Text.printable(message.get(REASON)));
                return null;
            }
            if (!type.equals("hello")) {
                throw unexpected(type);
            }
            Hello mine = Objects.requireNonNull(own);
            peer = Hello.decode(message);
            candidates = dialler
                    ? new TransportCandidates(mine, peer, carriers, true)
                    : new TransportCandidates(peer, mine, carriers, false);
            return dialler ? proposeNext(candidates) : null;
        } catch (AttrException e) {
            failure = Handshake.malformed(Faults.describe(e));
            return null;
        }
    }

    /** Returns how many nanoseconds to wait before sending the last reply. */
    long pause() {
        return pause;
    }

    boolean isAgreed() {
        return agreed;
    }

    @Nullable
    OpenFailure failure() {
        return failure;
    }

    /** Hands over the agreed link, and warns if it is not the one that this end's user preferred. */
    Opened finish(Wire wire, String peerRun) {
        Trial winner = Objects.requireNonNull(trial);
        Hello other = Objects.requireNonNull(peer);
        TransportCandidates result = Objects.requireNonNull(candidates);
        Candidate chosen = winner.candidate();
        var who = new KnownPeer(peerRun, other.name(), Text.printable(wire.peerAddress()));
        List<TransportStatus> passedOver = result.fallbacks(chosen, settings, Objects.requireNonNull(own));
        if (!passedOver.isEmpty()) {
            Faults.LOG.warn("The connection with {} fell back to {}: {}", who, chosen.name(), passedOver);
        }
        trial = null;
        return new Opened(
                wire,
                winner.setup(),
                carriers.get(chosen.transport()),
                chosen.name(),
                who,
                result.rejections(),
                dialler,
                other.rail()
                        .map(mark -> settings.with(HandshakeKeys.RAIL, mark))
                        .orElse(settings),
                other.peerTimeout());
    }

    /** Frees the link that is being tried, if any. */
    void abandon() {
        if (trial != null) {
            Faults.abandon(trial.setup());
            trial = null;
        }
    }

    private @Nullable AttrList continueDialler(String type, AttrList message, TransportCandidates candidates) {
        Trial current = trial;
        if (current == null) { // no candidate was left, and this end has sent give-up
            if (!type.equals("given-up")) {
                throw unexpected(type);
            }
            failure = new OpenFailure(Kind.FINAL, candidates.explainFailure());
            return null;
        }
        switch (type) {
            case "refuse" -> candidates.reject(current.candidate(), false, Text.printable(message.get(REASON)));
            case "answer", "checked" -> {
                AttrList offer = type.equals("answer") ? message.get(OFFER) : null;
                Optional<String> listenerAwaits = message.find(AWAITED).map(Text::printable);
                message.find(PATIENCE).ifPresent(current.proof()::limitTo);
                try {
                    if (offer != null) {
                        current.setup().attach(offer);
                    }
                    return confirmOrCheck(current, listenerAwaits, candidates);
                } catch (UnavailableException | RuntimeException | LinkageError e) {
                    candidates.reject(current.candidate(), true, Faults.describe(e));
                }
            }
            default -> throw unexpected(type);
        }
        if (current.proof().hasBegun()) {
            candidates.markBroken(current.candidate());
        }
        return proposeNext(candidates);
    }

    private AttrList confirmOrCheck(Trial current, Optional<String> listenerAwaits, TransportCandidates candidates)
            throws UnavailableException {
        Optional<String> awaited = current.setup().awaited();
        if (awaited.isPresent() || listenerAwaits.isPresent()) {
            pause = current.proof().nextPause(awaited, listenerAwaits);
            return message("check");
        }
        candidates.choose(current.candidate());
        agreed = true;
        return message("confirm").with(REJECTED, candidates.encodeRejections());
    }

    private AttrList proposeNext(TransportCandidates candidates) {
        abandon();
        for (Candidate next = candidates.next(); next != null; next = candidates.next()) {
            try {
                return message("propose")
                        .with(TRANSPORT, next.transport())
                        .with(PROVIDER, next.provider())
                        .with(OFFER, offerOf(prepare(next, candidates)));
            } catch (UnavailableException | RuntimeException | LinkageError e) {
                abandon();
                candidates.reject(next, true, Faults.describe(e));
            }
        }
        // The listener's death may be what broke the candidates, so this is final only once it has answered.
        return message("give-up").with(REJECTED, candidates.encodeRejections());
    }

    private @Nullable AttrList continueListener(String type, AttrList message, TransportCandidates candidates) {
        if (type.equals("propose")) {
            var proposed = new Candidate(message.get(TRANSPORT), message.get(PROVIDER));
            AttrList offer = message.get(OFFER);
            return replyOrRefuse(() -> answer(proposed, offer, candidates));
        }
        if (type.equals("check") && trial != null) {
            return replyOrRefuse(() -> message("checked"));
        }
        if (type.equals("confirm") && trial != null) {
            candidates.adoptRejections(message.get(REJECTED));
            agreed = true;
        } else if (type.equals("give-up") && Faults.isExiting()) {
            // A dialler that is hung up on waits for this process's successor.
            failure = new OpenFailure(Kind.PASSING, "this process is exiting");
        } else if (type.equals("give-up")) {
            candidates.adoptRejections(message.get(REJECTED));
            failure = new OpenFailure(Kind.FINAL, candidates.explainFailure());
            return message("given-up");
        } else {
            throw unexpected(type);
        }
        return null;
    }

    private AttrList answer(Candidate proposed, AttrList offer, TransportCandidates candidates)
            throws UnavailableException {
        abandon();
        candidates.take(proposed);
        LinkSetup setup = prepare(proposed, candidates);
        setup.attach(offer);
        return message("answer").with(OFFER, offerOf(setup));
    }

    /** Adds to the listener's reply what its end of the link still awaits. */
    private AttrList replyOrRefuse(Reply source) {
        try {
            AttrList reply = source.get();
            Trial current = Objects.requireNonNull(trial);
            return current.setup()
                    .awaited()
                    .map(what -> reply.with(AWAITED, what)
                            .with(PATIENCE, current.proof().limit()))
                    .orElse(reply);
        } catch (UnavailableException | RuntimeException | LinkageError e) {
            abandon();
            return message("refuse").with(REASON, Faults.describe(e));
        }
    }

    private LinkSetup prepare(Candidate candidate, TransportCandidates candidates) throws UnavailableException {
        var terms = new AgreedTerms(!candidates.isLast(candidate));
        LinkSetup setup = carriers.get(candidate.transport()).prepare(candidate.provider(), terms);
        trial = new Trial(
                candidate,
                Objects.requireNonNull(setup, "prepare returned null"),
                new ProofWait(settings, terms.hasFallback() ? timeLeft : Long.MAX_VALUE));
        return setup;
    }

    private static AttrList offerOf(LinkSetup setup) throws UnavailableException {
        AttrList offer = setup.offer();
        int bytes = offer.toBytes().length;
        if (bytes > MAX_OFFER_BYTES) {
            throw new UnavailableException("its offer of " + bytes + " bytes is over the limit of " + MAX_OFFER_BYTES);
        }
        return offer;
    }

    private static AttrList message(String type) {
        return AttrList.empty().with(TYPE, type);
    }

    private static AttrException unexpected(String type) {
        return new AttrException("'" + type + "' is out of turn");
    }

    private interface Reply {
        AttrList get() throws UnavailableException;
    }

    private record Trial(Candidate candidate, LinkSetup setup, ProofWait proof) {}

    private record KnownPeer(String id, String name, String address) implements Peer {
        @Override
        public String toString() {
            return name + " at " + address;
        }
    }

    private final class AgreedTerms implements Terms {
        private final OptionalInt piggybackLimit = Stream.of(Objects.requireNonNull(own), Objects.requireNonNull(peer))
                .flatMap(hello -> hello.piggybackLimit().stream())
                .mapToInt(Long::intValue)
                .min();
        private final boolean hasFallback;

        AgreedTerms(boolean hasFallback) {
            this.hasFallback = hasFallback;
        }

        @Override
        public boolean hasFallback() {
            return hasFallback;
        }

        @Override
        public boolean dialler() {
            return dialler;
        }

        @Override
        public AttrList settings() {
            return settings;
        }

        @Override
        public OptionalInt piggybackLimit() {
            return piggybackLimit;
        }

        @Override
        public String localAddress() {
            return localAddress;
        }

        @Override
        public byte[] secret() {
            return secret.clone();
        }
    }
}
