"""TLS that needs no certificate from the user.

A listener shows one that lives only in its process, and a dialler takes any: the proofs of the shared key cover it.
The ssl module cannot make a certificate, so the least one is made here. Its arithmetic runs once, on no peer's input.
"""

import base64
import functools
import hashlib
import secrets
import ssl
import tempfile

# The curve P-256.
_PRIME = 2**256 - 2**224 + 2**192 + 2**96 - 1
_ORDER = 0xFFFFFFFF00000000FFFFFFFFFFFFFFFFBCE6FAADA7179E84F3B9CAC2FC632551
_GENERATOR = (
    0x6B17D1F2E12C4247F8BCE6E563A440F277037D812DEB33A0F4A13945D898C296,
    0x4FE342E2FE1A7F9B8EE7EB4A7C0F9E162BCE33576B315ECECBB6406837BF51F5,
)

_INTEGER, _BITS, _OCTETS, _UTF8, _UTC_TIME, _LONG_TIME, _SEQUENCE, _SET = 2, 3, 4, 12, 23, 24, 48, 49
_EC_KEY_ON_P256 = bytes.fromhex("301306072a8648ce3d020106082a8648ce3d030107")
_ECDSA_WITH_SHA256 = bytes.fromhex("300a06082a8648ce3d040302")
_COMMON_NAME = bytes.fromhex("0603550403")


@functools.cache
def dialler_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    return context


@functools.cache
def listener_context() -> tuple[ssl.SSLContext, bytes]:
    """Returns a context, and the certificate that it shows."""
    secret = _random_scalar()
    certificate = _self_signed(secret)
    own = _der(_SEQUENCE, _integer(1), _der(_OCTETS, secret.to_bytes(32, "big")))
    key = _der(_SEQUENCE, _integer(0), _EC_KEY_ON_P256, _der(_OCTETS, own))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.num_tickets = 0
    with tempfile.NamedTemporaryFile(buffering=0) as file:  # The module loads keys only from files.
        file.write(_pem(b"PRIVATE KEY", key) + _pem(b"CERTIFICATE", certificate))
        context.load_cert_chain(file.name)
    return context, certificate


def _self_signed(secret: int) -> bytes:
    point = b"\4" + b"".join(coordinate.to_bytes(32, "big") for coordinate in _times_generator(secret))
    name = _der(_SEQUENCE, _der(_SET, _der(_SEQUENCE, _COMMON_NAME, _der(_UTF8, b"tidegate"))))
    always = _der(_SEQUENCE, _der(_UTC_TIME, b"700101000000Z"), _der(_LONG_TIME, b"99991231235959Z"))
    public_key = _der(_SEQUENCE, _EC_KEY_ON_P256, _der(_BITS, b"\0", point))
    body = _der(_SEQUENCE, _integer(1), _ECDSA_WITH_SHA256, name, always, name, public_key)
    nonce = _random_scalar()
    r = _times_generator(nonce)[0] % _ORDER
    s = pow(nonce, -1, _ORDER) * (int.from_bytes(hashlib.sha256(body).digest(), "big") + r * secret) % _ORDER
    return _der(_SEQUENCE, body, _ECDSA_WITH_SHA256, _der(_BITS, b"\0", _der(_SEQUENCE, _integer(r), _integer(s))))


def _random_scalar() -> int:
    return 1 + secrets.randbelow(_ORDER - 1)


def _times_generator(scalar: int) -> tuple[int, int]:
    point = _GENERATOR
    for bit in bin(scalar)[3:]:
        doubled = _add(point, point)
        point = (doubled, _add(doubled, _GENERATOR))[int(bit)]
    return point


def _add(a: tuple[int, int], b: tuple[int, int]) -> tuple[int, int]:
    rise, run = (3 * a[0] ** 2 - 3, 2 * a[1]) if a == b else (b[1] - a[1], b[0] - a[0])
    slope = rise * pow(run, -1, _PRIME)
    x = (slope**2 - a[0] - b[0]) % _PRIME
    return x, (slope * (a[0] - x) - a[1]) % _PRIME


def _integer(value: int) -> bytes:
    return _der(_INTEGER, value.to_bytes(value.bit_length() // 8 + 1, "big"))


def _der(tag: int, *parts: bytes) -> bytes:
    content = b"".join(parts)
    length = len(content).to_bytes(1 if len(content) < 256 else 2, "big")
    return bytes([tag] if len(content) < 128 else [tag, 0x80 + len(length)]) + length + content


def _pem(label: bytes, content: bytes) -> bytes:
    return b"-----BEGIN %s-----\n%s-----END %s-----\n" % (label, base64.encodebytes(content), label)
