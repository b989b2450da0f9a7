package io.tidegate.benchmarks.windows;

import io.tidegate.ConnectionManager;
import io.tidegate.attr.AttrList;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * The process on the other host. It prints the port on which it answers the foreground. Then, for each line of settings
 * that it reads, it opens a manager that takes blocks, and prints the contact. It exits when its input ends.
 */
public final class Stager {
    private Stager() {}

    /** Takes the address to listen on. */
    public static void main(String[] args) throws IOException {
        var server = new ServerSocket(0, 1, InetAddress.getByName(args[0]));
        var foreground = new Thread(() -> answer(server), "foreground");
        foreground.setDaemon(true);
        foreground.start();
        System.out.println(server.getLocalPort());

        List<ConnectionManager> managers = new ArrayList<>();
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String settings = input.readLine(); settings != null; settings = input.readLine()) {
            var cm = ConnectionManager.open(AttrList.parse(settings));
            managers.add(cm);
            cm.subscribe(Staging.STREAM, Staging.Step.class).onEvent(Stager::check);
            System.out.println(cm.listen(AttrList.parse("address=" + args[0] + ":0")));
        }
        managers.forEach(ConnectionManager::close);
    }

    private static void check(Staging.Step step) {
        long[] stamp = new long[1];
        step.cells().get(Staging.BLOCK - Long.BYTES, stamp);
        if (stamp[0] != step.number()) {
            throw new IllegalStateException("block " + step.number() + " ends with the stamp " + stamp[0]);
        }
    }

    private static void answer(ServerSocket server) {
        try (server;
                var socket = new PlainSocket(server.accept())) {
            socket.serve();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
