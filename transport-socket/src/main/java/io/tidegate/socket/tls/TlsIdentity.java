package io.tidegate.socket.tls;

import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.NoSuchAlgorithmException;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/**
 * This end's key and certificates. Unlike the JDK's key managers it offers them whichever authorities the peer names,
 * so that an untrusted certificate is not reported as a missing one. Immutable.
 */
final class TlsIdentity extends X509ExtendedKeyManager {
    private static final String ALIAS = "own";

    private final PrivateKey key;
    private final List<X509Certificate> chain;

    TlsIdentity(PrivateKey key, List<X509Certificate> chain) {
        this.key = key;
        this.chain = List.copyOf(chain);
    }

    /** {@return whether the first certificate verifies what the key signs} */
    boolean keyMatches() throws GeneralSecurityException {
        String kind = chain.get(0).getPublicKey().getAlgorithm();
        Signature signature = Signature.getInstance(
                switch (kind) {
                    case "RSA" -> "SHA256withRSA";
                    case "EC" -> "SHA256withECDSA";
                    case "EdDSA" -> "EdDSA";
                    default ->
                        throw new NoSuchAlgorithmException(
                                "the key of tls.certificate is " + kind + ", and must be RSA, EC or EdDSA");
                });
        if (!kind.equals(key.getAlgorithm())) {
            return false;
        }
        signature.initSign(key);
        signature.update((byte) 1);
        byte[] signed = signature.sign();
        signature.initVerify(chain.get(0).getPublicKey());
        signature.update((byte) 1);
        try {
            return signature.verify(signed);
        } catch (SignatureException ofAnotherSize) {
            return false;
        }
    }

    @Override
    public @Nullable String chooseEngineClientAlias(String[] kinds, Principal[] issuers, SSLEngine engine) {
        return aliasFor(kinds);
    }

    @Override
    public @Nullable String chooseEngineServerAlias(String kind, Principal[] issuers, SSLEngine engine) {
        return aliasFor(kind);
    }

    @Override
    public @Nullable String chooseClientAlias(String[] kinds, Principal[] issuers, Socket socket) {
        return aliasFor(kinds);
    }

    @Override
    public @Nullable String chooseServerAlias(String kind, Principal[] issuers, Socket socket) {
        return aliasFor(kind);
    }

    @Override
    public String[] getClientAliases(String kind, Principal[] issuers) {
        return getServerAliases(kind, issuers);
    }

    @Override
    public String[] getServerAliases(String kind, Principal[] issuers) {
        return aliasFor(kind) == null ? new String[0] : new String[] {ALIAS};
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
        return chain.toArray(X509Certificate[]::new);
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
        return key;
    }

    private @Nullable String aliasFor(String... kinds) {
        return Arrays.asList(kinds).contains(key.getAlgorithm()) ? ALIAS : null;
    }
}
