"""Turning obstore's errors into a cause and a fix.

They are recognised by their text, because their types are too coarse and differ between stores.
That text is never shown, as it may quote a signed URL or a key.
"""

import re

from packrat_tasks.cache.remote.backends import BusyError, RemoteError

NO_BUCKET = "NoSuchBucket|ContainerNotFound"
# The requests by which AWS, Google and Azure give a machine its own credentials.
MACHINE_IDENTITY = r"/latest/(?:api/token|meta-data/)|/computeMetadata/|&resource=https"
BUSY = r"status code: (408|429|50[0234])\b"

_CHECK_ALL = "Check `remote`, the credentials and the server"
_REGION = r"[a-z]{2}(?:-[a-z]{2,9}){1,2}-[0-9]"
_REQUEST_ERRORS = {
    NO_BUCKET: ("has no such bucket", "Create it, or correct `remote`"),
    "UnknownIssuer|certificate.* not trusted": (
        "has a certificate from an unknown authority",
        "Set SSL_CERT_FILE to a PEM file with that authority's certificate",
    ),
    "InvalidCertificate|invalid peer certificate": (
        "has a certificate that is not valid",
        "Check its dates and host names, and this machine's clock",
    ),
    r"ExpiredToken|TokenRefreshRequired|(?i:(?:token|request) (?:has|is) expired)|Signed expiry": (
        "says that the token has expired",
        "Sign in again, or renew it",
    ),
    "InvalidToken|InvalidIdentityToken": ("refuses the token", "Sign in again, or renew it"),
    "RequestTimeTooSkewed": ("disagrees with this machine's clock", "Set the clock"),
    f"<Region>({_REGION})</Region>": ("is in another region", "Set AWS_REGION={}"),
    "redirect without LOCATION|LocationConstraint|InvalidRegion|the region .* is wrong": (
        "is in another region",
        "Set AWS_REGION to the bucket's",
    ),
    BUSY: ("keeps answering with HTTP {}", "Check the server"),
    "token request|AssumeRoleWithWebIdentity": (
        "could not get a token for its credentials",
        "Sign in again, and check that their issuer can be reached",
    ),
    r"status code: (40[13])\b": (
        "refuses access (HTTP {})",
        "Check the credentials, and that they allow listing and this access",
    ),
    r"status code: ([1-5][0-9][0-9])\b": ("answers with HTTP {}", _CHECK_ALL),
    "Content-Length Header missing": (
        "does not state the size of its answers",
        "Have the server send Content-Length, and not compress entries",
    ),
}
_SETUP_ERRORS = {
    "unknown variant `(external_account|impersonated_service_account)": (
        "cannot use Google credentials of the type {}",
        "Set GOOGLE_BEARER_TOKEN to what `gcloud auth print-access-token` prints",
    ),
    "GCS error: .*(?:service account|RSA key|pem)": (
        "cannot read its Google credentials",
        "Check the file that GOOGLE_APPLICATION_CREDENTIALS or GOOGLE_SERVICE_ACCOUNT names",
    ),
    "No CA certificates": (
        "finds no certificate authority to trust",
        "Set SSL_CERT_FILE to a PEM file of certificates, or install the system's",
    ),
    "Account must be specified": ("has no account", "Set AZURE_STORAGE_ACCOUNT_NAME"),
}


def from_request(error: BaseException) -> RemoteError:
    return _recognise(_REQUEST_ERRORS, error) or RemoteError("cannot be reached", _CHECK_ALL)


def from_setup(error: BaseException) -> RemoteError:
    fix = "Use a folder, s3://, gs://, az:// or https://, and check the store's variables"
    unknown = RemoteError("has a URL or settings that cannot be used", fix)
    return _recognise(_SETUP_ERRORS, error) or unknown


def _recognise(known: dict[str, tuple[str, str]], error: BaseException) -> RemoteError | None:
    for pattern, (cause, fix) in known.items():
        if found := re.search(pattern, str(error)):
            kind = BusyError if pattern == BUSY else RemoteError
            return kind(cause.format(*found.groups()), fix.format(*found.groups()))
    return None
