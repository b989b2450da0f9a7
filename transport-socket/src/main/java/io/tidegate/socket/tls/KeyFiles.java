package io.tidegate.socket.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.attr.Key;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.security.AlgorithmParameters;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.UnrecoverableKeyException;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;

/** Reads the PEM and PKCS12 files that settings name. An error names the setting and the file, and never quotes it. */
final class KeyFiles {
    private static final int MOST_BYTES = 4 << 20;
    private static final String BEGIN = "-----BEGIN ";
    private static final String MISMATCH = "its private key does not match the first certificate of tls.certificate";

    private final AttrList settings;

    KeyFiles(AttrList settings) {
        this.settings = settings;
    }

    TlsIdentity identity() throws GeneralSecurityException {
        String content = read(Tls.CERTIFICATE);
        if (!content.contains(BEGIN)) {
            if (settings.has(Tls.KEY)) {
                throw bad(Tls.CERTIFICATE, "it is not PEM, so tls.key does not apply: PKCS12 holds its own key");
            }
            return identityIn(store(Tls.CERTIFICATE, content));
        }
        List<X509Certificate> chain = certificates(Tls.CERTIFICATE, content);
        Key<Path> source = settings.has(Tls.KEY) ? Tls.KEY : Tls.CERTIFICATE;
        PKCS8EncodedKeySpec encoded = encodedKey(source, settings.has(Tls.KEY) ? read(Tls.KEY) : content);
        String algorithm = chain.get(0).getPublicKey().getAlgorithm();
        try {
            return checked(source, KeyFactory.getInstance(algorithm).generatePrivate(encoded), chain);
        } catch (InvalidKeySpecException e) {
            throw bad(source, MISMATCH + ", whose key is " + algorithm);
        }
    }

    Trust trust() throws GeneralSecurityException, IOException {
        if (!settings.has(Tls.TRUST)) {
            return new Trust(null, "the JDK's own authorities, as tls.trust is not set");
        }
        String content = read(Tls.TRUST);
        KeyStore anchors;
        if (content.contains(BEGIN)) {
            anchors = KeyStore.getInstance("PKCS12");
            anchors.load(null, null);
            for (X509Certificate each : certificates(Tls.TRUST, content)) {
                anchors.setCertificateEntry(String.valueOf(anchors.size()), each);
            }
        } else {
            anchors = store(Tls.TRUST, content);
        }
        if (anchors.size() == 0) {
            throw bad(Tls.TRUST, "it holds no certificate marked as trusted; use PEM, or keytool -importcert");
        }
        return new Trust(anchors, named(Tls.TRUST));
    }

    private TlsIdentity identityIn(KeyStore store) throws GeneralSecurityException {
        List<String> aliases = new ArrayList<>();
        for (String alias : Collections.list(store.aliases())) {
            if (store.entryInstanceOf(alias, KeyStore.PrivateKeyEntry.class)) {
                aliases.add(alias);
            }
        }
        if (aliases.size() != 1) {
            throw bad(Tls.CERTIFICATE, "it holds " + aliases.size() + " private keys, and must hold one");
        }
        Certificate[] found = store.getCertificateChain(aliases.get(0));
        if (found == null) {
            throw bad(Tls.CERTIFICATE, "it holds no certificate for its key");
        }
        List<X509Certificate> chain = new ArrayList<>();
        for (Certificate each : found) {
            chain.add((X509Certificate) each);
        }
        try {
            return checked(Tls.CERTIFICATE, (PrivateKey) store.getKey(aliases.get(0), password()), chain);
        } catch (UnrecoverableKeyException e) {
            throw locked(Tls.CERTIFICATE);
        }
    }

    private TlsIdentity checked(Key<Path> source, PrivateKey key, List<X509Certificate> chain)
            throws GeneralSecurityException {
        Optional<String> lapse = Trust.lapse(chain.get(0));
        if (lapse.isPresent()) {
            throw bad(Tls.CERTIFICATE, "the certificate " + lapse.get());
        }
        var identity = new TlsIdentity(key, chain);
        if (!identity.keyMatches()) {
            throw bad(source, MISMATCH);
        }
        return identity;
    }

    private KeyStore store(Key<Path> setting, String content) throws GeneralSecurityException {
        KeyStore store = KeyStore.getInstance("PKCS12");
        char[] password = password();
        try {
            store.load(new ByteArrayInputStream(content.getBytes(ISO_8859_1)), password);
            return store;
        } catch (IOException | GeneralSecurityException e) {
            throw e.getCause() instanceof UnrecoverableKeyException
                    ? locked(setting)
                    : bad(setting, "it is neither PEM nor PKCS12, or it is damaged");
        }
    }

    private List<X509Certificate> certificates(Key<Path> setting, String pem) throws CertificateException {
        CertificateFactory factory = CertificateFactory.getInstance("X.509");
        List<X509Certificate> found = new ArrayList<>();
        for (byte[] block : blocks(setting, pem, "CERTIFICATE")) {
            try {
                found.add((X509Certificate) factory.generateCertificate(new ByteArrayInputStream(block)));
            } catch (CertificateException e) {
                throw bad(setting, "its certificate number " + (found.size() + 1) + " is damaged");
            }
        }
        if (found.isEmpty()) {
            throw bad(setting, "it holds no certificate");
        }
        return found;
    }

    private PKCS8EncodedKeySpec encodedKey(Key<Path> setting, String pem) {
        List<byte[]> open = blocks(setting, pem, "PRIVATE KEY");
        if (!open.isEmpty()) {
            return new PKCS8EncodedKeySpec(open.get(0));
        }
        List<byte[]> encrypted = blocks(setting, pem, "ENCRYPTED PRIVATE KEY");
        if (!encrypted.isEmpty()) {
            return decrypt(setting, encrypted.get(0));
        }
        if (pem.contains(" PRIVATE KEY-----")) {
            throw bad(setting, "its key is not in the PKCS8 form; convert it with: openssl pkey -in OLD -out NEW");
        }
        throw bad(setting, "it holds no private key in PEM; name the file that does with tls.key");
    }

    private PKCS8EncodedKeySpec decrypt(Key<Path> setting, byte[] block) {
        if (!settings.has(Tls.PASSWORD_FILE)) {
            throw locked(setting);
        }
        try {
            var info = new EncryptedPrivateKeyInfo(block);
            AlgorithmParameters parameters = info.getAlgParameters();
            // PBES2 is a family, and only its parameters name the member.
            String scheme = parameters != null && parameters.getAlgorithm().equals("PBES2")
                    ? parameters.toString()
                    : info.getAlgName();
            Cipher cipher = Cipher.getInstance(scheme);
            var secret = SecretKeyFactory.getInstance(scheme).generateSecret(new PBEKeySpec(password()));
            cipher.init(Cipher.DECRYPT_MODE, secret, parameters);
            return info.getKeySpec(cipher);
        } catch (InvalidKeySpecException e) {
            throw locked(setting);
        } catch (IOException | GeneralSecurityException e) {
            throw bad(
                    setting,
                    "the JDK cannot undo its key's encryption; convert it with: openssl pkey -aes256 -in OLD -out NEW");
        }
    }

    private List<byte[]> blocks(Key<Path> setting, String pem, String label) {
        String first = BEGIN + label + "-----";
        List<byte[]> blocks = new ArrayList<>();
        int at = pem.indexOf(first);
        while (at >= 0) {
            int end = pem.indexOf("-----END " + label, at + first.length());
            if (end < 0) {
                throw bad(setting, "it is cut short inside a " + label);
            }
            try {
                blocks.add(Base64.getMimeDecoder().decode(pem.substring(at + first.length(), end)));
            } catch (IllegalArgumentException e) {
                throw bad(setting, "a " + label + " in it is damaged");
            }
            at = pem.indexOf(first, end);
        }
        return blocks;
    }

    /** The first line of its file, as for openssl and keytool. */
    private char[] password() {
        String text = settings.has(Tls.PASSWORD_FILE) ? read(Tls.PASSWORD_FILE) : "";
        return new String(text.getBytes(ISO_8859_1), UTF_8)
                .lines()
                .findFirst()
                .orElse("")
                .toCharArray();
    }

    /** Returns one character for each byte. */
    private String read(Key<Path> setting) {
        try (InputStream in = Files.newInputStream(settings.get(setting))) {
            byte[] bytes = in.readNBytes(MOST_BYTES + 1);
            if (bytes.length > MOST_BYTES) {
                throw bad(setting, "it is larger than 4 MiB");
            }
            return new String(bytes, ISO_8859_1);
        } catch (NoSuchFileException e) {
            if (setting.equals(Tls.PASSWORD_FILE)) {
                // The value is not repeated: it may be the password itself.
                throw new TidegateException("cannot use tls.password-file: there is no such file");
            }
            throw bad(setting, "there is no such file");
        } catch (AccessDeniedException e) {
            throw bad(setting, "permission to read it is denied");
        } catch (IOException e) {
            throw bad(setting, "it cannot be read (" + e.getMessage() + ")");
        }
    }

    private TidegateException locked(Key<Path> setting) {
        return bad(
                setting,
                settings.has(Tls.PASSWORD_FILE)
                        ? "the password in " + named(Tls.PASSWORD_FILE) + " is wrong, or not ASCII"
                        : "it needs a password; name a file that holds it with tls.password-file");
    }

    private TidegateException bad(Key<Path> setting, String problem) {
        return new TidegateException("cannot use " + named(setting) + ": " + problem);
    }

    private String named(Key<Path> setting) {
        return setting.name() + "=" + settings.get(setting);
    }
}
