"""What the nodes of a cluster share: Ray's token, and a certificate authority of their own.

Containers get their address only when they start, so each node signs its own certificate for it.
"""

import secrets
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

TOKEN, AUTHORITY, AUTHORITY_KEY = "ray-token", "ray-ca.crt", "ray-ca.key"

_AUTHORITY_NAME = x509.Name.from_rfc4514_string("CN=Outlive cluster")


def _issue(
    subject: x509.Name, extension: x509.ExtensionType, signer: ec.EllipticCurvePrivateKey | None
) -> tuple[bytes, bytes]:
    """A new key and its certificate, as PEM. Without a signer it signs itself."""
    key, today = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    certificate = (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(_AUTHORITY_NAME)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(today - timedelta(days=1))
        .not_valid_after(today + timedelta(days=3650))
        .add_extension(extension, critical=signer is None)
        .sign(signer or key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    key_pem = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return key_pem, certificate.public_bytes(pem)


def new_credentials() -> dict[str, bytes]:
    """The content of each file, by name."""
    key, certificate = _issue(_AUTHORITY_NAME, x509.BasicConstraints(ca=True, path_length=0), None)
    return {TOKEN: secrets.token_hex(32).encode(), AUTHORITY: certificate, AUTHORITY_KEY: key}


def ray_variables(credentials: Path, address: str, private: Path) -> dict[str, str]:
    """Writes this node's certificate into its `private` folder, and returns the variables that Ray reads."""
    signer = serialization.load_pem_private_key((credentials / AUTHORITY_KEY).read_bytes(), None)
    if not isinstance(signer, ec.EllipticCurvePrivateKey):
        raise ValueError(f"{AUTHORITY_KEY} is not an elliptic-curve key")
    addresses = [x509.IPAddress(ip_address(text)) for text in (address, "127.0.0.1")]
    names = x509.SubjectAlternativeName([*addresses, x509.DNSName("localhost")])
    key, certificate = _issue(x509.Name.from_rfc4514_string("CN=Outlive node"), names, signer)
    (private / "node.key").write_bytes(key)
    (private / "node.crt").write_bytes(certificate)
    return {
        "RAY_AUTH_TOKEN": (credentials / TOKEN).read_text().strip(),
        "RAY_USE_TLS": "1",
        "RAY_TLS_SERVER_KEY": str(private / "node.key"),
        "RAY_TLS_SERVER_CERT": str(private / "node.crt"),
        "RAY_TLS_CA_CERT": str((credentials / AUTHORITY).resolve()),
    }
