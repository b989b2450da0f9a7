package io.tidegate.socket.tls;

import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertPathBuilderException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import org.jspecify.annotations.Nullable;

/** Has the JDK judge a peer's certificate, and words its refusals. Thread-safe. */
final class Trust extends X509ExtendedTrustManager {
    private static final int NAMES_SHOWN = 4;

    private final X509ExtendedTrustManager judge;
    private final String source;

    /** A refusal whose message is written for users. */
    static final class Refusal extends CertificateException {
        private static final long serialVersionUID = 1L;

        Refusal(String message) {
            super(message);
        }
    }

    /** With no anchors, the JDK's own are trusted. The source names them in errors. */
    Trust(@Nullable KeyStore anchors, String source) throws GeneralSecurityException {
        TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
        factory.init(anchors);
        this.judge = (X509ExtendedTrustManager) factory.getTrustManagers()[0];
        this.source = source;
    }

    /** {@return why the certificate is out of date, if it is} */
    static Optional<String> lapse(X509Certificate certificate) {
        Instant now = Instant.now();
        Instant from = certificate.getNotBefore().toInstant();
        Instant until = certificate.getNotAfter().toInstant();
        if (now.isAfter(until)) {
            return Optional.of("expired at " + until + "; renew it");
        }
        return now.isBefore(from) ? Optional.of("is not valid until " + from + "; check the clocks") : Optional.empty();
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String kind, SSLEngine engine) throws CertificateException {
        // The JDK does not look at the dates of a certificate that is itself an anchor.
        checkDates("listener", chain[0]);
        try {
            judge.checkServerTrusted(chain, kind, engine);
        } catch (CertificateException refused) {
            try {
                judge.checkServerTrusted(chain, kind);
            } catch (CertificateException whateverTheHost) {
                throw untrusted("listener", chain, whateverTheHost);
            }
            if (refused.getCause() != null) {
                throw untrusted("listener", chain, refused);
            }
            throw new Refusal("the listener's certificate is not for the host '" + engine.getPeerHost() + "' but for "
                    + namesIn(chain[0]) + "; dial one of its names, or set tls.host");
        }
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String kind, SSLEngine engine) throws CertificateException {
        checkDates("dialler", chain[0]);
        try {
            judge.checkClientTrusted(chain, kind, engine);
        } catch (CertificateException refused) {
            throw untrusted("dialler", chain, refused);
        }
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String kind, Socket socket) throws CertificateException {
        throw onlyEngines();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String kind, Socket socket) throws CertificateException {
        throw onlyEngines();
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String kind) throws CertificateException {
        throw onlyEngines();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String kind) throws CertificateException {
        throw onlyEngines();
    }

    /** Names none: a dialler has one certificate to choose from, and strangers need not learn whom this end trusts. */
    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return new X509Certificate[0];
    }

    private Refusal untrusted(String role, X509Certificate[] chain, CertificateException refused) throws Refusal {
        for (X509Certificate each : chain) {
            checkDates(role, each);
        }
        String why = refused.getCause() instanceof CertPathBuilderException
                ? "its issuer is " + chain[0].getIssuerX500Principal()
                : refused.getMessage();
        return new Refusal(describe(role, chain[0]) + " is not trusted by " + source + ": " + why);
    }

    private static void checkDates(String role, X509Certificate certificate) throws Refusal {
        Optional<String> lapse = lapse(certificate);
        if (lapse.isPresent()) {
            throw new Refusal(describe(role, certificate) + " " + lapse.get());
        }
    }

    private static String describe(String role, X509Certificate certificate) {
        return "the " + role + "'s certificate (" + certificate.getSubjectX500Principal() + ")";
    }

    private static String namesIn(X509Certificate certificate) throws CertificateException {
        Collection<List<?>> names = certificate.getSubjectAlternativeNames();
        if (names == null) {
            return certificate.getSubjectX500Principal().toString();
        }
        return names.stream()
                .limit(NAMES_SHOWN)
                .map(name -> String.valueOf(name.get(1)))
                .collect(Collectors.joining(", ", "", names.size() > NAMES_SHOWN ? " and more" : ""));
    }

    private static CertificateException onlyEngines() {
        return new CertificateException("certificates are checked only for an SSLEngine");
    }
}
