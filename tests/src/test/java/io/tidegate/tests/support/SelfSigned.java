package io.tidegate.tests.support;

import io.tidegate.attr.AttrList;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** A certificate for loopback, made by keytool on first use, which both ends show and trust. */
final class SelfSigned {
    static final AttrList SETTINGS = make();

    private SelfSigned() {}

    private static AttrList make() {
        try {
            Path folder = Files.createTempDirectory("tidegate-tls");
            Path password = Files.writeString(folder.resolve("password"), "for tests alone\n");
            Path store = folder.resolve("loopback.p12");
            List.of(folder, password, store).forEach(path -> path.toFile().deleteOnExit());
            List<String> command = new ArrayList<>();
            command.add(
                    Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
            command.addAll(List.of("-genkeypair", "-keyalg", "EC", "-dname", "CN=loopback"));
            command.addAll(List.of("-ext", "san=ip:127.0.0.1,dns:localhost", "-keystore", store.toString()));
            command.addAll(List.of("-storepass:file", password.toString()));
            Process keytool =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            if (!keytool.waitFor(Rig.PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
                keytool.destroyForcibly();
                throw new AssertionError("keytool did not end");
            }
            if (keytool.exitValue() != 0) {
                throw new AssertionError(
                        "keytool failed: " + keytool.inputReader().lines().toList());
            }
            return AttrList.empty()
                    .with("tls.certificate", store.toString())
                    .with("tls.trust", store.toString())
                    .with("tls.password-file", password.toString());
        } catch (IOException | InterruptedException e) {
            throw new AssertionError("cannot make a certificate", e);
        }
    }
}
