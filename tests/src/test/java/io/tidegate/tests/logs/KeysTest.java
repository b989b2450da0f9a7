package io.tidegate.tests.logs;

import static io.tidegate.tests.support.Rig.PATIENCE;
import static io.tidegate.tests.support.Rig.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.DynamicEvent;
import io.tidegate.Format;
import io.tidegate.FormatException;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.SubscriptionBuilder;
import io.tidegate.attr.AttrList;
import io.tidegate.tests.support.Relay;
import io.tidegate.tests.support.Rig;
import io.tidegate.tests.support.Route;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams with keys, each in memory and with a log. */
class KeysTest {
    @RegisterExtension
    final Rig rig = new Rig(Route.SOCKET_TCP);

    private ConnectionManager manager;
    private Publication<Sample> events;
    private Contact contact;

    private void publish(boolean stored, String settings) {
        manager = rig.manager(settings);
        events = manager.publish(
                "s",
                Sample.class,
                AttrList.parse("key=key").with("log", stored ? rig.file("log").toString() : ""));
        contact = rig.listen(manager);
    }

    private SubscriptionBuilder<Sample> subscriber(String settings) {
        return rig.manager("")
                .subscribe("s", Sample.class, AttrList.parse(settings))
                .from(contact);
    }

    /** Submits an event for each letter, numbered as its sequence. */
    private void submit(String keys) {
        keys.chars().forEach(key -> events.submit(Sample.of(events.lastSequence() + 1, Character.toString(key))));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLateJoinerGetsTheLastValuesOfEachKeyInOrderAndThenLiveEvents(boolean stored) {
        publish(stored, "retain=2");
        submit("abaacab");
        Subscription<Sample> all = subscriber("").open();
        Subscription<Sample> some = subscriber("").where("key != 'a'").open();
        submit("aaab");

        assertThat(Sample.take(all, 9)).containsExactly(2L, 4L, 5L, 6L, 7L, 8L, 9L, 10L, 11L);
        assertThat(Sample.take(some, 4)).containsExactly(2L, 5L, 7L, 11L);
        assertThat(Sample.take(subscriber("").open(), 5)).containsExactly(5L, 7L, 9L, 10L, 11L);
    }

    @Test
    void theLastValuesOfALogOutlastItsPublisherAlsoInLargeEvents() {
        publish(true, "retain=1");
        Sample.submit(manager, events, 1, "spilled", 200_000, 0);
        Sample.submit(manager, events, 2, "block", 0, 200_000);
        Sample.submit(manager, events, 3, "block", 0, 200_000);
        submit("aa");
        manager.close();
        publish(true, "retain=1");
        events.end();
        Subscription<Sample> late = subscriber("").open();

        assertThat(Sample.take(late, 3)).containsExactly(1L, 3L, 5L);
        assertThat(late.next(PATIENCE)).isNull();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void latestKeepsTheNewestOfEachKeyAndCountsTheRest(boolean stored) {
        publish(stored, "");
        Subscription<Sample> slow = subscriber("overflow=latest").open();
        submit("x");
        patiently().until(() -> events.statistics().get(0).backlogBytes() > 0);
        submit("rare" + "ab".repeat(500));
        patiently().until(() -> events.statistics().get(0).dropped() >= 998);
        events.end();

        Map<String, Long> last = new HashMap<>();
        long accounted = 0;
        for (Sample event = slow.next(PATIENCE); event != null; event = slow.next(PATIENCE)) {
            last.put(event.key(), event.id());
            accounted += 1 + slow.info().missed();
        }
        assertThat(last).isEqualTo(Map.of("x", 1L, "r", 4L, "e", 5L, "a", 1004L, "b", 1005L));
        assertThat(accounted).isEqualTo(1005);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void lastValuesAndAStalledLatestSubscriberGiveWayToNewBlocks(boolean stored) {
        publish(stored, "retain=1, memory.send=4MiB, submit-timeout=45s");
        subscriber("overflow=latest").open();
        for (long id = 1; id <= 40; id++) {
            Sample.submit(manager, events, id, "key " + id, 0, 1 << 20);
        }
        Subscription<Sample> late = subscriber("").open();
        long first = late.next(PATIENCE).checkedId();

        assertThat(first)
                .isBetween(stored ? 1L : 37L, stored ? 1L : 40L)
                .isEqualTo(late.info().missed() + 1);
        assertThat(Sample.take(late, 40 - first)).isEqualTo(Sample.range(first + 1, 40));
    }

    @Test
    void aSubscriberThatWasCutOffGetsWhatHasChangedAndTheCountOfTheRest() {
        publish(false, "retain=1");
        Relay line = rig.relay(contact);
        contact = line.contact();
        Subscription<Sample> subscription = subscriber("").open();
        submit("ab");
        Sample.take(subscription, 2);
        events.awaitHandled(2, PATIENCE);
        line.suspend();
        patiently().until(() -> events.subscribers() == 0);
        submit("bcbb");
        line.resume();

        assertThat(subscription.next(PATIENCE).id()).isEqualTo(4);
        assertThat(subscription.info().missed()).isEqualTo(2);
        assertThat(Sample.take(subscription, 1)).containsExactly(6L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aGroupKeepsEachKeyInOrderAndOnOneMemberWhileMembersComeAndGo(boolean stored) {
        publish(stored, "redial-timeout=1h");
        Map<String, AtomicInteger> inHand = new ConcurrentHashMap<>();
        Map<String, Long> last = new ConcurrentHashMap<>();
        Set<Long> handled = ConcurrentHashMap.newKeySet();
        Set<Integer> busyMembers = ConcurrentHashMap.newKeySet();
        Queue<String> faults = new ConcurrentLinkedQueue<>();
        Queue<Subscription<Sample>> members = new ArrayDeque<>();
        var random = new SplittableRandom(1);
        for (int round = 0; round < 12; round++) {
            int member = round;
            members.add(subscriber("").group("g").onEvent(event -> {
                AtomicInteger holders = inHand.computeIfAbsent(event.key(), unused -> new AtomicInteger());
                if (holders.incrementAndGet() > 1
                        || (handled.add(event.id()) && last.getOrDefault(event.key(), 0L) > event.id())) {
                    faults.add(event.key() + " " + event.id());
                }
                last.merge(event.key(), event.id(), Math::max);
                busyMembers.add(member);
                LockSupport.parkNanos(event.id() % 5 * 50_000);
                holders.decrementAndGet();
            }));
            submit(random.ints(200, 'a', 'm').mapToObj(Character::toString).collect(Collectors.joining()));
            if (members.size() > 3) {
                members.remove().close();
            }
        }
        events.awaitHandled(2400, PATIENCE);

        assertThat(faults).isEmpty();
        assertThat(handled).hasSize(2400);
        assertThat(busyMembers).hasSizeGreaterThan(2);
    }

    @Test
    void anEventWithoutTheKeyIsRefusedAndWholeNumbersOfAnyWidthAreOneKey() {
        ConnectionManager own = rig.manager("");
        assertThatThrownBy(() -> own.publish("s", Sample.class, AttrList.parse("key=kye")))
                .hasMessageContainingAll("key=kye", "no such field");
        assertThatThrownBy(() -> own.publish("s", Sample.class, AttrList.parse("key=array")))
                .hasMessageContaining("cannot be a list");
        Publication<DynamicEvent> json = own.publish("j", DynamicEvent.class, AttrList.parse("key=k, retain=1"));
        assertThatThrownBy(() -> json.submit(DynamicEvent.fromJson("{\"v\":1}")))
                .isInstanceOf(FormatException.class);

        json.submit(DynamicEvent.of(Format.builder().add("k", Format.Kind.INT).build(), 7));
        json.submit(DynamicEvent.fromJson("{\"v\":[1],\"k\":7}"));

        assertThat(own.subscribe("j", DynamicEvent.class).open().next(PATIENCE).toJson())
                .isEqualTo("{\"v\":[1],\"k\":7}");
    }
}
