"""An object store's credentials and client settings, from environment variables."""

import os
import re
from base64 import b64encode
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote_to_bytes, urlsplit

from packrat_tasks.cache.remote.backends import RemoteError

_AWS_KEYS = ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
_SECRET_ENDINGS = ("KEY", "TOKEN", "ACCOUNT", "CREDENTIALS")
_CA_BUNDLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE")
_CLIENT_SETTING = (
    "ALLOW_HTTP|ALLOW_INVALID_CERTIFICATES|DISABLE_SYSTEM_CERTIFICATES|(?:CONNECT_|READ_)?TIMEOUT"
    "|DEFAULT_CONTENT_TYPE|HTTP[12]_ONLY|HTTP2_KEEP_ALIVE_(?:INTERVAL|TIMEOUT|WHILE_IDLE)"
    "|HTTP2_MAX_FRAME_SIZE|POOL_IDLE_TIMEOUT|POOL_MAX_IDLE_PER_HOST"
    "|PROXY_(?:URL|CA_CERTIFICATE|EXCLUDES)|RANDOMIZE_ADDRESSES|USER_AGENT"
)


class _Cloud(NamedTuple):
    prefix: str  # of its environment variables
    credentials: str  # matches the variables that hold credentials, without the prefix
    advice: str  # the fix when there are no credentials
    ca_bundles: tuple[str, ...] = ()


_CLOUDS = {
    "s3": _Cloud(
        "AWS_",
        "ACCESS_KEY_ID|WEB_IDENTITY_TOKEN_FILE|CONTAINER_CREDENTIALS_.*",
        "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY (for a profile, see"
        " `aws configure export-credentials`)",
        ("AWS_CA_BUNDLE",),
    ),
    "gcs": _Cloud(
        "GOOGLE_",
        "SERVICE_ACCOUNT.*|APPLICATION_CREDENTIALS|BEARER_TOKEN",
        "Set GOOGLE_APPLICATION_CREDENTIALS or GOOGLE_BEARER_TOKEN",
        ("CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE",),
    ),
    "azure": _Cloud(
        "AZURE_",
        "STORAGE_.*(?:KEY|TOKEN)|.*CLIENT_SECRET|FEDERATED_TOKEN_FILE|USE_AZURE_CLI",
        "Set AZURE_STORAGE_ACCOUNT_KEY, AZURE_STORAGE_SAS_KEY or AZURE_USE_AZURE_CLI=true",
    ),
}


def client_options(url: str, kind: str) -> Any:
    """obstore reads a client's variables only if it is given no options, so they are read here."""
    cloud = _CLOUDS.get(kind)
    endpoints = (
        value for name, value in os.environ.items() if re.search("ENDPOINT|BASE_URL", name)
    )
    options: dict[str, object] = {
        "allow_http": any(address.lower().startswith("http://") for address in (url, *endpoints)),
        "timeout": timedelta(hours=1),  # `Timeouts` ends the wait sooner, unless bytes keep coming.
    }
    if cloud:
        settings = _variables(cloud, _CLIENT_SETTING)
        options |= {name.lower(): value for name, value in settings.items()}
    elif (address := urlsplit(url)).username:  # obstore would not send the login itself.
        login = unquote_to_bytes(f"{address.username}:{address.password or ''}")
        options["default_headers"] = {"Authorization": f"Basic {b64encode(login).decode()}"}
    if certificates := _read_ca_bundles(*_CA_BUNDLES, *(cloud.ca_bundles if cloud else ())):
        options["root_certificate"] = certificates
    return options


def needs_machine_identity(kind: str) -> bool:
    """Whether no variable holds credentials, so obstore will ask the cloud's metadata service.

    Raises RemoteError if the variables already show that there can be no credentials.
    """
    cloud = _CLOUDS.get(kind)
    if cloud is None or _is_on(f"{cloud.prefix}SKIP_SIGNATURE"):
        return False
    is_unset = not _variables(cloud, cloud.credentials)
    # CI gives an empty value for a secret that it withholds, and obstore would sign with it.
    if kind == "s3":
        keys = [os.environ.get(name) for name in _AWS_KEYS]
        is_partial = keys != [None, None] and not all(keys)
        is_unusable = is_partial or (is_unset and _is_on("AWS_EC2_METADATA_DISABLED"))
    else:
        names = filter(re.compile(f"{cloud.prefix}(?:{cloud.credentials})").fullmatch, os.environ)
        is_unusable = is_unset and any(name.endswith(_SECRET_ENDINGS) for name in names)
    if is_unusable:
        raise no_credentials(kind)
    return is_unset


def no_credentials(kind: str) -> RemoteError:
    cloud = _CLOUDS[kind]
    fix = f"{cloud.advice}, or {cloud.prefix}SKIP_SIGNATURE=true for a public bucket"
    return RemoteError("has no credentials", fix)


def _variables(cloud: _Cloud, pattern: str) -> dict[str, str]:
    """The cloud's non-empty variables that match the pattern, by name without the prefix."""
    found = (re.fullmatch(f"{cloud.prefix}({pattern})", name) for name in os.environ)
    return {name[1]: value for name in found if name and (value := os.environ[name[0]])}


def _is_on(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("true", "1", "yes", "y", "on")


def _read_ca_bundles(*variables: str) -> bytes:
    """The certificates in the files that these variables name, to trust beside the system's."""
    bundles = []
    for path in {os.environ[name] for name in variables if name in os.environ}:
        with suppress(OSError):  # It may be meant for another program, and not be needed here.
            bundles.append(Path(path).expanduser().read_bytes())
    return b"\n".join(bundle for bundle in bundles if b"-BEGIN CERTIFICATE-" in bundle)
