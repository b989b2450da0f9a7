package io.tidegate.socket.tls;

import javax.net.ssl.SSLException;

/**
 * Words one end's TLS failures for users. An alert says little, and the JDK tells which it was only in its message.
 *
 * @param certified whether this end has a certificate
 */
record Causes(boolean dialler, boolean certified) {
    SSLException explain(Exception failure) {
        return new SSLException(reason(failure), failure);
    }

    /** The peer's first byte begins no TLS record. Tidegate's plain greeting begins with a T. */
    SSLException notTls(byte first) {
        return new SSLException(peer() + " does not use TLS, and this end does; "
                + (first == 'T' ? "set tls.* at both ends or at neither" : "nor is it Tidegate, so check the address"));
    }

    private String reason(Exception failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof Trust.Refusal) {
                return String.valueOf(cause.getMessage());
            }
        }
        String message = String.valueOf(failure.getMessage());
        boolean alert = message.contains("Received fatal alert");
        if (alert && (message.contains("certificate") || message.contains("unknown_ca"))) {
            if (!certified) {
                return "the listener requires a certificate of its diallers; set tls.certificate";
            }
            return peer() + " refused this end's certificate as untrusted"
                    + (dialler ? " or expired" : ", expired or for another host") + "; that end reports which";
        }
        if (!dialler && message.contains("Empty") && message.contains("certificate chain")) {
            return "the dialler has no certificate, and this end requires one because it sets tls.trust";
        }
        if (message.contains("protocol")) {
            return peer() + " may not speak TLS 1.3: " + message;
        }
        return "TLS failed: " + message;
    }

    private String peer() {
        return dialler ? "the listener" : "the dialler";
    }
}
