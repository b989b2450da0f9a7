package io.tidegate.tests.discovery;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DeadlineException;
import io.tidegate.FormatException;
import io.tidegate.PeerLostException;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FolderTest {
    @RegisterExtension
    final Rig rig = new Rig(Route.SOCKET_TCP);

    private record Publisher(ConnectionManager manager, Publication<String> words, Contact contact) {}

    private Publisher publisher(String name) {
        ConnectionManager manager = rig.manager("name=" + name);
        Publication<String> words = manager.publish("s", String.class);
        Path file = rig.file("run").resolve(name + ".contact");
        manager.listen(AttrList.empty().with("contact-file", file));
        return new Publisher(manager, words, Contact.of(file));
    }

    private SubscriptionBuilder<String> subscriber(String settings) {
        return rig.manager(settings).subscribe("s", String.class);
    }

    private Subscription<String> follow(String settings) {
        return subscriber(settings).from(Contact.parse(rig.file("run") + "/")).open();
    }

    private static void assertServes(Publisher publisher, Subscription<String> subscription) {
        publisher.words.awaitSubscribers(1, PATIENCE);
        publisher.words.submit("word");
        assertThat(subscription.next(PATIENCE)).isEqualTo("word");
        assertThat(subscription.info().publisher().name())
                .isEqualTo(publisher.manager.statistics().name());
    }

    @Test
    void aStreamThatIsLeftUnendedCountsAsLostWhileItsManagerStays() {
        Subscription<String> words = follow("");
        Publisher a = publisher("a");
        Publisher b = publisher("b");
        assertServes(a, words);
        assertServes(b, words);

        a.words.close();
        assertThatThrownBy(() -> words.next(PATIENCE)).hasMessageContaining("without ending");
        b.words.end();

        patiently().until(() -> words.poll(Duration.ZERO) == null && words.isOver(2));
        assertThat(words.isOver(3)).isFalse();
    }

    @Test
    void aPatternAtANamedContactWaitsForTheSuccessorOfOneThatLeftItsStreamUnended() {
        Publisher first = publisher("a");
        Subscription<String> words = rig.manager("redial-timeout=1h")
                .subscribe("s*", String.class)
                .from(first.contact)
                .open();
        assertServes(first, words);
        first.words.close();
        assertThatThrownBy(() -> words.next(PATIENCE)).hasMessageContaining("without ending");
        first.manager.close();

        assertServes(publisher("a"), words);
    }

    @Test
    void aFolderThatIsNotThereYetIsFollowedAsPublishersComeGoAndComeBack() {
        Subscription<String> words = follow("");
        Publisher a = publisher("a");
        Publisher b = publisher("b");
        assertServes(a, words);
        assertServes(b, words);

        a.words.end();
        a.manager.close();
        assertThatThrownBy(() -> words.next(Rig.MOMENT)).isInstanceOf(DeadlineException.class);
        b.words.end();
        assertThat(words.next(PATIENCE)).isNull();
        words.awaitEnd(PATIENCE);
        assertThatThrownBy(() -> words.awaitEnd(3, Rig.MOMENT)).isInstanceOf(DeadlineException.class);

        assertServes(publisher("a"), words);
    }

    @Test
    void whatAPublisherSubmitsBeforeItIsFoundIsCountedAsMissed() {
        Subscription<String> words = follow("");
        ConnectionManager manager = rig.manager("");
        Publication<String> early = manager.publish("s", String.class);
        early.submitAll(List.of("one", "two"));
        manager.listen(AttrList.empty().with("contact-file", rig.file("run").resolve("a.contact")));
        early.awaitSubscribers(1, PATIENCE);
        early.submit("three");

        assertThat(words.next(PATIENCE)).isEqualTo("three");
        assertThat(words.info().missed()).isEqualTo(2);
    }

    @Test
    void filesOfDeadProcessesOfOtherServicesAndOfNoContactFailNobody() throws IOException {
        Publisher dead = publisher("dead");
        byte[] stale = Files.readAllBytes(dead.contact.file().orElseThrow());
        dead.manager.close();
        Files.write(dead.contact.file().orElseThrow(), stale);
        Files.writeString(rig.file("run").resolve("notes.txt"), "no contact");
        ConnectionManager other = rig.manager("");
        other.listen(AttrList.empty().with("contact-file", rig.file("run").resolve("other.contact")));
        Publisher a = publisher("a");
        Subscription<String> words =
                subscriber("").from(Contact.of(rig.file("run"))).open();

        assertServes(a, words);
        other.close();
        a.words.end();
        assertThat(words.next(PATIENCE)).isNull();
        assertServes(publisher("dead"), words);
    }

    @Test
    void aPublisherThatIsLostIsOneFailureAndTheOthersGoOn() {
        Publisher a = publisher("a");
        Publisher b = publisher("b");
        Subscription<String> words = follow("redial-timeout=1h");
        assertServes(a, words);
        a.manager.close();

        assertThatThrownBy(() -> words.next(PATIENCE)).isInstanceOf(PeerLostException.class);
        assertServes(b, words);
    }

    @Test
    void oneAbsentPublisherDoesNotFailTheOthers() {
        Publisher a = publisher("a");
        ConnectionManager manager = rig.manager("");
        manager.connect(a.contact);
        Contact absent = Contact.of(rig.file("absent.contact"));
        Subscription<String> words = manager.subscribe("s", String.class, AttrList.parse("connect-timeout=100ms"))
                .from(absent)
                .from(a.contact)
                .open();

        assertThatThrownBy(() -> words.next(PATIENCE))
                .isInstanceOf(DeadlineException.class)
                .hasMessageContaining("absent.contact");
        assertServes(a, words);
        assertThat(words.remove(absent)).isTrue();
        a.words.end();
        assertThat(words.next(PATIENCE)).isNull();
    }

    @Test
    void publishersAreAddedToAndRemovedFromARunningSubscription() {
        Publisher a = publisher("a");
        Publisher b = publisher("b");
        Subscription<String> words =
                subscriber("delivery=at-least-once").from(a.contact).open();
        words.add(b.contact);
        words.add(b.contact);
        assertThat(b.words.statistics()).hasSize(1);
        assertServes(b, words);

        assertThat(words.remove(a.contact)).isTrue();
        assertThat(words.remove(a.contact)).isFalse();
        patiently().until(() -> a.words.statistics().isEmpty());
        b.words.end();
        assertThat(words.next(PATIENCE)).isNull();
    }

    @Test
    void aPublisherThatCannotBeAddedLeavesTheSubscriptionAsItWas() {
        Publisher a = publisher("a");
        Subscription<String> words = subscriber("").from(a.contact).open();
        ConnectionManager other = rig.manager("");
        record Number(long number) {}
        other.publish("s", Number.class);
        Contact misfit = rig.listen(other);

        assertThatThrownBy(() -> words.add(misfit)).isInstanceOf(FormatException.class);
        a.words.end();
        assertThat(words.next(PATIENCE)).isNull();
    }
}
