package io.tidegate.internal.handshake;

import static org.assertj.core.api.Assertions.assertThat;

import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.spi.Carrier;
import io.tidegate.spi.LinkSetup;
import io.tidegate.spi.Terms;
import io.tidegate.tests.fuzz.Target;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The handshake, at both ends. The input is taken as a stranger's bytes, which must never prove the key; and as the
 * messages of a peer that has proved it, since no fuzzer gets past a MAC.
 */
public final class HandshakeTarget implements Target {
    private static final String RUN = "00112233445566778899aabbccddeeff";

    private final Carriers carriers = new Carriers(Map.of("idle", new Idle()));

    @Override
    public List<byte[]> seeds() {
        AttrList hello = negotiation(true).start("1@host").merge(AttrList.parse("piggyback-limit=9, asked=idle|other"));
        String propose = "type=propose, transport=idle, provider=near, offer={a=1}";
        return List.of(
                messages(hello, propose, "type=confirm, rejected=({name=idle/far, reason=slow})"),
                messages(hello, "type=refuse, reason=no", "type=answer, offer={a=1}"));
    }

    @Override
    public boolean take(byte[] input) {
        for (boolean dialler : List.of(true, false)) {
            greet(dialler, input);
            greet(
                    dialler,
                    Target.join(List.of(Greeting.of(!dialler, true, false, RUN).encode(), input)));
        }
        return negotiate(true, input) | negotiate(false, input);
    }

    private static void greet(boolean dialler, byte[] input) {
        var end = new Handshake(Greeting.of(dialler, true, false, RUN), new SharedKey(new byte[] {1}, "a test"), null);
        try {
            for (byte next : input) {
                end.input().put(next);
                end.advance();
                if (end.awaitsEncryption()) {
                    end.encrypted(new byte[] {1});
                }
            }
        } catch (OpenFailure refused) {
            Target.assertPrintable(refused.reason());
        }
        assertThat(end.isProved()).isFalse();
    }

    private boolean negotiate(boolean dialler, byte[] input) {
        Negotiation end = negotiation(dialler);
        end.start("2@host");
        ByteBuffer messages = ByteBuffer.wrap(input);
        while (!end.isAgreed() && end.failure() == null) {
            AttrList message;
            try {
                message = AttrList.readFrom(messages);
            } catch (AttrException refused) {
                return false;
            }
            AttrList reply = end.receive(message);
            if (reply != null) {
                assertThat(AttrList.readFrom(ByteBuffer.wrap(reply.toBytes()))).isEqualTo(reply);
            }
        }
        if (!end.isAgreed()) {
            Target.assertPrintable(end.failure().reason());
        }
        return end.isAgreed();
    }

    private Negotiation negotiation(boolean dialler) {
        return new Negotiation(carriers, dialler, AttrList.empty(), "127.0.0.1:1", new byte[32]);
    }

    private static byte[] messages(AttrList hello, String... rest) {
        List<byte[]> messages = new ArrayList<>(List.of(hello.toBytes()));
        List.of(rest).forEach(text -> messages.add(AttrList.parse(text).toBytes()));
        return Target.join(messages);
    }

    /** It attaches to any offer and reaches nothing, so no address that the fuzzer makes up is ever used. */
    private static final class Idle implements Carrier {
        @Override
        public List<String> providers() {
            return List.of("near", "far");
        }

        @Override
        public LinkSetup prepare(String provider, Terms terms) {
            return host -> {
                throw new AssertionError("a negotiation starts no link");
            };
        }

        @Override
        public void pullsChanged() {}
    }
}
