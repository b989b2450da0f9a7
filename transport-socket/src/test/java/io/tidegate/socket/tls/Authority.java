package io.tidegate.socket.tls;

import io.tidegate.attr.AttrList;
import java.io.OutputStream;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.Date;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** Issues certificates, as files in a test's folder. */
public final class Authority {
    static final String PASSWORD = "open-sesame";

    private final Path folder;
    private final String name;
    private final KeyPair keys = keys("EC");
    private final X509Certificate root;

    public Authority(Path folder, String name) throws Exception {
        this.folder = folder;
        this.name = name;
        root = sign(name, keys, Instant.now().plus(Duration.ofDays(1)));
    }

    /** The setting that trusts this authority. */
    public AttrList trusted() throws Exception {
        return setting("tls.trust", pem("CERTIFICATE", root.getEncoded()));
    }

    public Issued issue(String host) throws Exception {
        return issue(host, "EC", Instant.now().plus(Duration.ofDays(1)));
    }

    Issued issue(String host, String algorithm, Instant until) throws Exception {
        KeyPair pair = keys(algorithm);
        return new Issued(pair, sign(host, pair, until));
    }

    AttrList setting(String setting, String content) throws Exception {
        return AttrList.empty()
                .with(setting, Files.writeString(newFile(), content).toString());
    }

    AttrList trustedAsPkcs12() throws Exception {
        KeyStore store = emptyStore();
        store.setCertificateEntry("root", root);
        return stored("tls.trust", store);
    }

    static KeyStore emptyStore() throws Exception {
        KeyStore store = KeyStore.getInstance("PKCS12");
        store.load(null, null);
        return store;
    }

    static String pem(String label, byte[] bytes) {
        return "-----BEGIN " + label + "-----\n" + Base64.getMimeEncoder().encodeToString(bytes) + "\n-----END " + label
                + "-----\n";
    }

    private AttrList stored(String setting, KeyStore store) throws Exception {
        Path file = newFile();
        try (OutputStream out = Files.newOutputStream(file)) {
            store.store(out, PASSWORD.toCharArray());
        }
        return setting("tls.password-file", PASSWORD + "\n").with(setting, file.toString());
    }

    private Path newFile() throws Exception {
        return Files.createTempFile(folder, "", "");
    }

    private X509Certificate sign(String subject, KeyPair pair, Instant until) throws Exception {
        var builder = new JcaX509v3CertificateBuilder(
                new X500Name("CN=" + name),
                BigInteger.valueOf(System.nanoTime()).abs(),
                Date.from(until.minus(Duration.ofDays(2))),
                Date.from(until),
                new X500Name("CN=" + subject),
                pair.getPublic());
        if (subject.equals(name)) {
            builder.addExtension(Extension.basicConstraints, true, new BasicConstraints(true));
        } else {
            int kind = Character.isDigit(subject.charAt(0)) ? GeneralName.iPAddress : GeneralName.dNSName;
            builder.addExtension(
                    Extension.subjectAlternativeName, false, new GeneralNames(new GeneralName(kind, subject)));
        }
        return new JcaX509CertificateConverter()
                .getCertificate(builder.build(new JcaContentSignerBuilder("SHA256withECDSA").build(keys.getPrivate())));
    }

    private static KeyPair keys(String algorithm) throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance(algorithm);
        if (algorithm.equals("RSA")) {
            generator.initialize(1024);
        }
        return generator.generateKeyPair();
    }

    /** A key and its certificate. */
    public final class Issued {
        final KeyPair pair;
        final X509Certificate certificate;

        Issued(KeyPair pair, X509Certificate certificate) {
            this.pair = pair;
            this.certificate = certificate;
        }

        public AttrList asPem() throws Exception {
            return setting("tls.certificate", certificateText()).merge(setting("tls.key", keyText()));
        }

        AttrList asPkcs12() throws Exception {
            KeyStore store = emptyStore();
            store.setKeyEntry(
                    "own", pair.getPrivate(), PASSWORD.toCharArray(), new X509Certificate[] {certificate, root});
            return stored("tls.certificate", store);
        }

        String certificateText() throws Exception {
            return pem("CERTIFICATE", certificate.getEncoded());
        }

        String keyText() {
            return pem("PRIVATE KEY", pair.getPrivate().getEncoded());
        }
    }
}
