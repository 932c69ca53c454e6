"""What to tell an operator whose certificate is refused."""

import ssl

# By OpenSSL's X509_V_ERR_ code. From 3.13, Python makes these checks, which certificates made by hand often fail.
_MISSING_EXTENSIONS = {
    79: ("the authority's", "basicConstraints=critical,CA:TRUE"),
    85: ("the server's", "authorityKeyIdentifier=keyid"),
    86: ("the authority's", "subjectKeyIdentifier=hash"),
    89: ("the authority's", "basicConstraints=critical,CA:TRUE"),
    92: ("the authority's", "keyUsage=critical,keyCertSign,cRLSign"),
}


def how_to_mend(error: BaseException | None) -> str | None:
    """None unless the error is about a certificate that lacks an extension."""
    if not isinstance(error, ssl.SSLCertVerificationError):
        return None
    if not (missing := _MISSING_EXTENSIONS.get(getattr(error, "verify_code", 0))):
        return None
    whose, extension = missing
    return (
        f"{whose} certificate lacks an extension that Python 3.13 and later require. "
        f"Issue it again with the same key and subject, adding `-addext {extension}` to its `openssl req` command"
    )
