package io.tidegate.socket.tls;

import io.tidegate.spi.Wire;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/**
 * TLS that needs no certificate from the user. The listener shows one that lives only in this process, and the dialler
 * takes any: the proofs of the shared key that follow cover it, so one that was swapped on the way fails there.
 * Thread-safe.
 */
public final class KeyedTls {
    private static @Nullable SSLContext diallers;
    private static @Nullable SSLContext listeners;

    private KeyedTls() {}

    /** Takes over a connected wire. */
    public static Wire encrypt(Wire plain, boolean dialler) throws IOException {
        try {
            SSLEngine engine = context(dialler).createSSLEngine();
            engine.setUseClientMode(dialler);
            return new TlsWire(plain, engine, new Causes(dialler, !dialler), true);
        } catch (GeneralSecurityException e) {
            throw new IOException("cannot set up TLS: " + e.getMessage(), e);
        }
    }

    private static synchronized SSLContext context(boolean dialler) throws GeneralSecurityException {
        if (dialler) {
            diallers = diallers != null ? diallers : Tls.context(new KeyManager[0], new AnyListener());
            return diallers;
        }
        listeners =
                listeners != null ? listeners : Tls.context(new KeyManager[] {SelfSigned.create()}, new AnyListener());
        return listeners;
    }

    /** Accepts any listener on an engine, and nothing else. TLS still has it prove that it holds the certificate's key. */
    private static final class AnyListener extends X509ExtendedTrustManager {
        @Override
        public void checkServerTrusted(X509Certificate[] chain, String kind, SSLEngine engine) {}

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String kind, Socket socket)
                throws CertificateException {
            throw unused();
        }

        @Override
        public void checkServerTrusted(X509Certificate[] chain, String kind) throws CertificateException {
            throw unused();
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String kind, SSLEngine engine)
                throws CertificateException {
            throw unused();
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String kind, Socket socket)
                throws CertificateException {
            throw unused();
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String kind) throws CertificateException {
            throw unused();
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return new X509Certificate[0];
        }

        private static CertificateException unused() {
            return new CertificateException("only a listener's certificate on an SSLEngine is expected");
        }
    }
}
