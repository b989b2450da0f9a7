package io.tidegate.socket.tls;

import io.tidegate.TidegateException;
import io.tidegate.attr.AttrException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import io.tidegate.spi.Acceptor;
import io.tidegate.spi.Wire;
import java.io.IOException;
import java.nio.channels.SelectableChannel;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.function.UnaryOperator;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/** The {@code tls.*} settings, and what their files held when they were read. Thread-safe. */
public final class Tls {
    static final Key<Path> CERTIFICATE = Key.path("tls.certificate");
    static final Key<Path> KEY = Key.path("tls.key");
    static final Key<Path> PASSWORD_FILE = Key.path("tls.password-file");
    static final Key<Path> TRUST = Key.path("tls.trust");
    static final Key<String> HOST = Key.text("tls.host");

    public static final List<Key<?>> KEYS = List.of(CERTIFICATE, KEY, PASSWORD_FILE, TRUST, HOST);

    private final AttrList settings;
    private final SSLContext context;

    private Tls(AttrList settings, SSLContext context) {
        this.settings = settings;
        this.context = context;
    }

    /** {@return the settings that concern TLS, any of which asks for it} It reads no file. */
    public static AttrList askedBy(AttrList settings) {
        AttrList asked = AttrList.empty();
        for (Key<?> key : KEYS) {
            String value = settings.find(key).map(Object::toString).orElse(null);
            if (value == null) {
                continue;
            }
            if (value.contains("-----BEGIN")) {
                // The value is not repeated: it may be a private key.
                throw new AttrException(
                        "bad attribute " + key.name() + ": expected a name, not the text of a PEM file");
            }
            if (value.isBlank()) {
                throw new AttrException("bad attribute " + key.name() + ": it is empty");
            }
            asked = asked.with(key.name(), value);
        }
        return asked;
    }

    /** Reads the files, and throws {@link TidegateException} if they will not do. */
    public static Tls load(AttrList settings) {
        if (settings.has(KEY) && !settings.has(CERTIFICATE)) {
            throw new TidegateException("tls.key is set without tls.certificate, the certificate of that key");
        }
        var files = new KeyFiles(settings);
        try {
            KeyManager[] own = settings.has(CERTIFICATE) ? new KeyManager[] {files.identity()} : new KeyManager[0];
            return new Tls(settings, context(own, files.trust()));
        } catch (GeneralSecurityException | IOException e) {
            throw new TidegateException("cannot set up TLS: " + e.getMessage(), e);
        }
    }

    static SSLContext context(KeyManager[] own, TrustManager trust) throws GeneralSecurityException {
        SSLContext context = SSLContext.getInstance("TLSv1.3");
        context.init(own, new TrustManager[] {trust}, null);
        // No session is resumed, so none is worth keeping; but 0 would mean no limit.
        context.getServerSessionContext().setSessionCacheSize(1);
        context.getServerSessionContext().setSessionTimeout(1); // or a ticket would outlive its certificate
        context.getClientSessionContext().setSessionCacheSize(1);
        return context;
    }

    /** Reads the files of a listener, and returns what turns its acceptor into one for TLS. */
    public static UnaryOperator<Acceptor> forListener(AttrList settings) {
        if (!settings.has(CERTIFICATE)) {
            throw new TidegateException("cannot listen with TLS: a listener needs tls.certificate");
        }
        Tls tls = load(settings);
        return plain -> new TlsAcceptor(plain, tls);
    }

    /** Takes over a dialled wire. Unless {@code tls.host} is set, the listener's certificate must be for the host. */
    public Wire dialled(Wire plain, String host) {
        // With no port the engine resumes no session, so every connection checks the certificate afresh.
        SSLEngine engine = context.createSSLEngine(settings.find(HOST).orElse(host), -1);
        engine.setUseClientMode(true);
        SSLParameters parameters = engine.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        engine.setSSLParameters(parameters);
        return wrap(plain, engine);
    }

    Wire accepted(Wire plain) {
        SSLEngine engine = context.createSSLEngine();
        engine.setUseClientMode(false);
        engine.setNeedClientAuth(settings.has(TRUST));
        return wrap(plain, engine);
    }

    private Wire wrap(Wire plain, SSLEngine engine) {
        return new TlsWire(plain, engine, new Causes(engine.getUseClientMode(), settings.has(CERTIFICATE)), false);
    }

    private record TlsAcceptor(Acceptor plain, Tls tls) implements Acceptor {
        @Override
        public SelectableChannel channel() {
            return plain.channel();
        }

        @Override
        public @Nullable Wire accept() throws IOException {
            Wire caller = plain.accept();
            return caller == null ? null : tls.accepted(caller);
        }

        @Override
        public List<String> addresses() {
            return plain.addresses();
        }

        @Override
        public void close() throws IOException {
            plain.close();
        }
    }
}
