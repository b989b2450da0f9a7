package io.tidegate.benchmarks.product;

import io.tidegate.Block;
import io.tidegate.ConnectionManager;
import io.tidegate.Contact;
import io.tidegate.Publication;
import io.tidegate.Subscription;
import io.tidegate.attr.AttrList;
import io.tidegate.benchmarks.product.Blocks.Frame;
import io.tidegate.benchmarks.trial.Contender;
import io.tidegate.benchmarks.trial.Meter;
import io.tidegate.benchmarks.trial.Rendezvous;
import io.tidegate.benchmarks.trial.Trial;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** The time from a block's submit until subscribers that read it in place have handled it. The mode is their number. */
public final class InPlace implements Contender {
    @Override
    public void serve(Trial trial) throws Exception {
        try (var managers = new Managers()) {
            var contacts = new StringJoiner("\n");
            List<Subscription<Frame>> subscriptions = new ArrayList<>();
            for (int i = 0; i < Integer.parseInt(trial.mode()); i++) {
                ConnectionManager cm = managers.open();
                contacts.add(cm.listen().toString());
                subscriptions.add(Blocks.subscribe(cm, trial, AttrList.parse("read-in-place=true")));
            }
            Rendezvous.tell(trial, Layout.CONTACTS, contacts.toString());
            subscriptions.forEach(subscription -> subscription.awaitEnd(trial.longest()));
        }
    }

    @Override
    public Map<String, Double> drive(Trial trial) throws Exception {
        try (ConnectionManager cm = ConnectionManager.open();
                Block block = Blocks.write(cm, trial, 0)) {
            Publication<Frame> frames = cm.publish(Blocks.STREAM, Frame.class);
            Rendezvous.await(trial, Layout.CONTACTS).lines().map(Contact::parse).forEach(frames::connect);
            Map<String, Double> figures = Meter.roundTrips(
                    trial, number -> frames.awaitHandled(frames.submit(new Frame(number, block)), Trial.PATIENCE));
            frames.end();
            return figures;
        }
    }
}
