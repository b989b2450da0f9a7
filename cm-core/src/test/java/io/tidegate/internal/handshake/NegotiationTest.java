package io.tidegate.internal.handshake;

import static io.tidegate.internal.handshake.ScriptedCarrier.refusing;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.Contact;
import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Units;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NegotiationTest extends OpenerFixture {
    @ParameterizedTest
    @CsvSource({
        "'', '', fast/near, 0",
        "transport=plain, '', plain, 0",
        "'', transport=plain|fast, plain, 0",
        "transport=fast|plain, transport=plain|fast, fast/near, 0",
        "transport=fast|plain, transport=plain, plain, 1",
        "transport=absent|plain, '', plain, 1",
        "'', fast.provider=far, fast/far, 0",
        "fast.provider=near|far, fast.provider=far, fast/far, 0"
    })
    void bothEndsAgreeOnTheWinnerAndOnWhyTheOthersLost(String near, String far, String winner, int warnings)
            throws Exception {
        var listener = new End(far);
        Opened dialled = new End(near).connect(listener.listen());
        Opened accepted = listener.next();
        assertThat(dialled.transport()).isEqualTo(accepted.transport()).isEqualTo(winner);
        assertThat(dialled.rejected()).isNotEmpty().isEqualTo(accepted.rejected());
        assertThat(logged("fell back")).hasSize(warnings);
    }

    @Test
    void candidatesThatWereNeverTriedHaveReasonsToo() throws Exception {
        var listener = new End();
        var contact = listener.listen();
        assertThat(reasons(new End().connect(contact)))
                .containsExactly("fast/far: ranked below fast/near", "plain: ranked below fast/near");
        assertThat(reasons(new End("fast.provider=far").connect(contact)))
                .containsExactly("fast/near: not asked for", "plain: not asked for by the dialler");
    }

    @Test
    void eachRefusalNamesItsEndAndFreesBothSetups() throws Exception {
        var listener = new End();
        var dialler = new End("transport=fast|plain");
        listener.fast.onAttach = refusing("near", "not\nthis host");
        dialler.fast.onAttach = refusing("far", "no route");
        Opened opened = dialler.connect(listener.listen());
        assertThat(reasons(opened))
                .containsExactly("fast/near: at the listener: not\\nthis host", "fast/far: at the dialler: no route")
                .isEqualTo(reasons(listener.next()));
        assertThat(dialler.fast.live).hasValue(0);
        assertThat(listener.fast.live).hasValue(0);
        assertThat(listener.plain.live).hasValue(1);
        assertThat(logged("fell back to plain")).singleElement().asString().contains("WARN", "no route");
    }

    @Test
    void aLinkWinsOnlyOnceBothEndsHaveItsProof() throws Exception {
        var listener = new End();
        var dialler = new End();
        dialler.fast.checksLeft.set(3);
        listener.fast.checksLeft.set(8);

        assertThat(dialler.connect(listener.listen()).transport()).isEqualTo("fast/near");
        assertThat(listener.fast.checksLeft).hasValue(-1);
    }

    @Test
    void aProofThatNeverComesOrFailsIsAReasonAndTheListenersPatienceHolds() throws Exception {
        var listener = new End("connect-timeout=6s");
        var dialler = new End("connect-timeout=1h");
        listener.fast.checksLeft.set(Integer.MAX_VALUE);
        listener.fast.onCheck = refusing("far", "wrong bytes");

        Opened opened = dialler.connect(listener.listen());

        assertThat(reasons(opened))
                .containsExactly(
                        "fast/near: at the dialler: after 1 s; at the listener, nothing has come",
                        "fast/far: at the listener: wrong bytes");
        assertThat(dialler.fast.live).hasValue(0);
        assertThat(listener.fast.live).hasValue(0);
        assertThat(logged("fell back to plain"))
                .singleElement()
                .asString()
                .contains("fast/near")
                .doesNotContain("far");
        assertThat(((ScriptedCarrier.Setup) opened.setup()).terms.hasFallback()).isFalse();
    }

    @Test
    void aProofLeavesTimeForTheNextCandidateHoweverShortTheDial() throws Exception {
        var listener = new End("connect-timeout=1h");
        var dialler = new End("connect-timeout=1h");
        dialler.fast.checksLeft.set(Integer.MAX_VALUE);

        Opened opened = dialler.opener
                .dial(listener.listen(), AttrList.empty(), Duration.ofSeconds(9))
                .get();

        assertThat(opened.transport()).isEqualTo("fast/far");
        opened.discard();
    }

    @Test
    void aPluginThatCrashesIsOnlyRejected() throws Exception {
        var listener = new End();
        var dialler = new End();
        dialler.fast.onAttach = provider -> {
            throw new IllegalStateException("bug");
        };
        listener.fast.onPrepare = provider -> {
            if (provider.equals("near")) {
                throw new UnsatisfiedLinkError("no library");
            }
        };
        assertThat(reasons(dialler.connect(listener.listen())))
                .containsExactly(
                        "fast/near: at the listener: java.lang.UnsatisfiedLinkError: no library",
                        "fast/far: at the dialler: java.lang.IllegalStateException: bug");
        assertThat(logged("fell back")).isEmpty();
    }

    @Test
    void aProofThatFailsBecauseTheListenerHasGoneIsNotFinal() throws Exception {
        var listener = new End("contact-file=" + folder.resolve("contact"));
        var successor = new End("contact-file=" + folder.resolve("contact"));
        var dialler = new End("fast.provider=far");
        listener.listen();
        dialler.fast.onCheck = provider -> {
            dialler.fast.onCheck = unused -> {};
            listener.opener.close();
            successor.listen();
            refusing("far", "connection reset").run(provider);
        };

        Opened opened = dialler.connect(Contact.of(folder.resolve("contact")));

        assertThat(opened.peer().id()).isEqualTo(successor.opener.id());
    }

    @Test
    void aMismatchReachesBothEndsWithBothValues() {
        String message = refusal(new End("transport=fast").dial(new End("transport=plain").listen()));
        assertThat(message).contains("no transport suits both ends", "transport=fast", "transport=plain");
        until(() -> logged("no transport suits both ends").size() == 1);
        assertThat(logged("no transport").get(0)).endsWith(message.substring(message.indexOf("no transport")));
    }

    @Test
    void aRequiredProviderNeverFallsBackToAnotherTransport() {
        var dialler = new End("fast.provider=far");
        dialler.fast.onPrepare = refusing("far", "no device");
        assertThat(refusal(dialler.dial(new End().listen())))
                .contains("fast.provider=far", "fast/far: at the dialler: no device");
    }

    @Test
    void theEndsShareTermsAndOffers() throws Exception {
        var listener = new End("piggyback-limit=1KiB, peer-timeout=forever");
        var dialler = new End("piggyback-limit=1MiB, peer-timeout=3s");
        Opened dialled = dialler.connect(listener.listen());
        Opened accepted = listener.next();
        var near = (ScriptedCarrier.Setup) dialled.setup();
        var far = (ScriptedCarrier.Setup) accepted.setup();
        assertThat(near.terms.piggybackLimit()).hasValue(1024).isEqualTo(far.terms.piggybackLimit());
        assertThat(near.terms.secret()).hasSize(32).isEqualTo(far.terms.secret());
        assertThat(near.peerOffer).isEqualTo(far.offer());
        assertThat(far.peerOffer).isEqualTo(near.offer());
        assertThat(dialled.peersTimeout()).isEqualTo(Units.FOREVER);
        assertThat(accepted.peersTimeout()).isEqualTo(Duration.ofSeconds(3));
        assertThat(dialled.peer().id()).isEqualTo(listener.opener.id());
        assertThat(accepted.peer().id()).isEqualTo(dialler.opener.id());
    }

    @Test
    void settingsThatCannotWorkAreRefusedEarly() {
        Opener opener = new End().opener;
        assertThatThrownBy(() -> opener.check(AttrList.parse("transport=plian")))
                .isInstanceOf(AttrException.class)
                .hasMessageContaining("did you mean 'plain'");
        assertThatThrownBy(() -> opener.check(AttrList.parse("peer-timeout=0s")))
                .isInstanceOf(AttrException.class);
        assertThatThrownBy(() -> AttrList.parse("piggyback-limit=2MiB").validate(HandshakeKeys.ALL))
                .hasMessageContaining("0 to 1MiB");
    }

    @Test
    void aRouteHoldsOnlyWhatDecidesTheLink() {
        Opener opener = new End().opener;
        assertThat(opener.route(AttrList.parse("transport=fast, piggyback-limit=1KiB, fast.provider=far, queue=1")))
                .isEqualTo(AttrList.parse("transport=(fast), piggyback-limit=1024, fast.provider=far"));
    }

    @Test
    void aSurveyListsEveryProvider() {
        var end = new End();
        end.fast.onPrepare = refusing("far", "no device");
        assertThat(end.opener.survey()).hasToString("[fast/near: available, fast/far: no device, plain: available]");
    }

    private static List<String> reasons(Opened opened) {
        return opened.rejected().stream().map(Object::toString).toList();
    }
}
