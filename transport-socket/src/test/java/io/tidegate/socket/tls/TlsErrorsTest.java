package io.tidegate.socket.tls;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tidegate.TidegateException;
import io.tidegate.attr.AttrList;
import io.tidegate.spi.Wire;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import javax.crypto.Cipher;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import org.bouncycastle.asn1.ASN1Primitive;
import org.bouncycastle.asn1.pkcs.EncryptedPrivateKeyInfo;
import org.bouncycastle.asn1.pkcs.PKCSObjectIdentifiers;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The files that are accepted, and what each end says about those that are not. */
class TlsErrorsTest {
    private static final Instant PAST = Instant.parse("2020-01-01T00:00:00Z");

    private static Authority ours;
    private static Authority theirs;
    private static Authority.Issued local;

    @BeforeAll
    static void issue(@TempDir Path folder) throws Exception {
        ours = new Authority(folder, "ours");
        theirs = new Authority(folder, "theirs");
        local = ours.issue("localhost");
    }

    @ParameterizedTest
    @ValueSource(strings = {"RSA", "Ed25519"})
    void otherKindsOfKeyServeBothEndsFromOneFile(String algorithm) throws Exception {
        Authority.Issued issued =
                ours.issue("localhost", algorithm, Instant.now().plusSeconds(3600));
        AttrList both = ours.setting("tls.certificate", issued.keyText() + issued.certificateText())
                .merge(ours.trusted());

        assertCarries(pair(both, both));
    }

    @Test
    void pkcs12ServesForKeysAndForTrust() throws Exception {
        assertCarries(pair(ours.trustedAsPkcs12(), local.asPkcs12()));
    }

    @Test
    void aPasswordIsNeededAndMustBeRight() throws Exception {
        String scheme = "PBEWithHmacSHA256AndAES_256";
        Cipher cipher = Cipher.getInstance(scheme);
        var password = new PBEKeySpec(Authority.PASSWORD.toCharArray());
        cipher.init(Cipher.ENCRYPT_MODE, SecretKeyFactory.getInstance(scheme).generateSecret(password));
        byte[] sealed = cipher.doFinal(local.pair.getPrivate().getEncoded());
        var how = new AlgorithmIdentifier(
                PKCSObjectIdentifiers.id_PBES2,
                ASN1Primitive.fromByteArray(cipher.getParameters().getEncoded()));
        String key = Authority.pem("ENCRYPTED PRIVATE KEY", new EncryptedPrivateKeyInfo(how, sealed).getEncoded());
        AttrList pem = local.asPem().merge(ours.setting("tls.key", key));

        assertCarries(pair(ours.trusted(), pem.merge(ours.setting("tls.password-file", Authority.PASSWORD))));
        for (AttrList locked : new AttrList[] {pem, local.asPkcs12().without("tls.password-file")}) {
            assertUnusable(locked, "it needs a password");
            assertUnusable(locked.merge(ours.setting("tls.password-file", "not-sesame")), "is wrong");
            assertUnusable(locked.with("tls.password-file", Authority.PASSWORD), "there is no such file");
        }
    }

    @Test
    void badFilesAreNamedWithTheirFault() throws Exception {
        AttrList good = local.asPem();
        for (String setting : new String[] {"tls.certificate", "tls.key", "tls.trust"}) {
            assertUnusable(good.with(setting, "absent.pem"), setting + "=absent.pem: there is no such file");
        }
        assertUnusable(good.without("tls.certificate"), "tls.key is set without tls.certificate");
        assertUnusable(good.without("tls.key"), "holds no private key");
        assertUnusable(ours.setting("tls.certificate", "sesame"), "neither PEM nor PKCS12");
        assertUnusable(ours.setting("tls.trust", local.keyText()), "holds no certificate");
        assertUnusable(ours.setting("tls.trust", local.certificateText().substring(0, 99)), "cut short");
        assertUnusable(good.merge(ours.setting("tls.key", Authority.pem("EC PRIVATE KEY", new byte[9]))), "PKCS8");
        assertUnusable(ours.issue("localhost", "EC", PAST).asPem(), "expired at 2020-01-01");
        for (String algorithm : new String[] {"EC", "Ed25519"}) {
            String other = ours.issue("localhost", algorithm, PAST).keyText();
            assertUnusable(good.merge(ours.setting("tls.key", other)), "private key does not match");
        }
        assertThatThrownBy(() -> Tls.askedBy(good.with("tls.key", local.keyText())))
                .hasMessage("bad attribute tls.key: expected a name, not the text of a PEM file");
    }

    @Test
    void anUntrustedListenerIsRefused() throws Exception {
        TlsPair pair = pair(theirs.trusted(), local.asPem());

        assertRefused(
                pair, "certificate (CN=localhost) is not trusted by tls.trust=", "refused this end's certificate");
    }

    @Test
    void aListenerForAnotherHostIsRefusedUnlessThatIsNamed() throws Exception {
        AttrList elsewhere = ours.issue("node7").asPem();

        assertRefused(pair(ours.trusted(), elsewhere), "not for the host 'localhost' but for node7", "another host");
        assertCarries(pair(ours.trusted().with("tls.host", "node7"), elsewhere));
    }

    @Test
    void aCertificateThatExpiredInUseIsRefusedEvenIfItIsItselfTrusted() throws Exception {
        Authority.Issued expired = ours.issue("localhost", "EC", PAST);
        SSLContext context = SSLContext.getInstance("TLSv1.3");
        var identity = new TlsIdentity(expired.pair.getPrivate(), List.of(expired.certificate));
        context.init(new KeyManager[] {identity}, null, null);
        SSLEngine engine = context.createSSLEngine();
        engine.setUseClientMode(false);
        CutWire socket = CutWire.pair(20_000, 0);
        Wire dialler =
                Tls.load(ours.setting("tls.trust", expired.certificateText())).dialled(socket, "localhost");

        assertRefused(
                new TlsPair(socket, dialler, new TlsWire(socket.peer(), engine, new Causes(false, true), false)),
                "expired at 2020-01-01",
                "expired");
    }

    @Test
    void aListenerThatSetsTrustRequiresATrustedCertificate() throws Exception {
        AttrList listener = local.asPem().merge(ours.trusted());

        assertRefused(pair(ours.trusted(), listener), "set tls.certificate", "the dialler has no certificate");
        assertRefused(
                pair(ours.trusted().merge(theirs.issue("guest").asPem()), listener),
                "the listener refused this end's certificate",
                "the dialler's certificate (CN=guest) is not trusted");
    }

    @Test
    void aPlainPeerIsNamedAsSuch() throws Exception {
        TlsPair pair = pair(ours.trusted(), local.asPem());
        pair.socket().write(ByteBuffer.wrap(new byte[] {'T'}));

        assertThatThrownBy(pair.listener()::finishConnect)
                .isInstanceOf(SSLException.class)
                .hasMessageContaining("the dialler does not use TLS");
    }

    private static TlsPair pair(AttrList dialler, AttrList listener) {
        return TlsPair.on(CutWire.pair(20_000, 0), dialler, listener);
    }

    private static void assertCarries(TlsPair pair) throws IOException {
        pair.open().dialler().write(ByteBuffer.allocate(3));
        assertThat(pair.listener().read(ByteBuffer.allocate(9))).isEqualTo(3);
    }

    private static void assertUnusable(AttrList settings, String cause) {
        assertThatThrownBy(() -> Tls.load(settings))
                .isInstanceOf(TidegateException.class)
                .hasMessageContaining(cause)
                .hasMessageNotContaining("sesame");
    }

    /** Each end writes as soon as it can, and hangs up when it fails, as the opening does. */
    private static void assertRefused(TlsPair pair, String atDialler, String atListener) throws IOException {
        Wire[] ends = {pair.dialler(), pair.listener()};
        IOException[] failures = new IOException[2];
        boolean[] open = new boolean[2];
        for (int turn = 0; turn < 20; turn++) {
            int end = turn % 2;
            try {
                if (failures[end] == null && open[end]) {
                    ends[end].write(ByteBuffer.allocate(1));
                } else if (failures[end] == null) {
                    open[end] = ends[end].finishConnect();
                }
            } catch (IOException e) {
                failures[end] = e;
                ends[end].close();
            }
        }
        assertThat(failures[0]).isInstanceOf(SSLException.class).hasMessageContaining(atDialler);
        assertThat(failures[1]).isInstanceOf(SSLException.class).hasMessageContaining(atListener);
    }
}
