"""Who may read the preview, and who may write through it.

Listening on loopback keeps other machines out, but not other sites: any page in the artist's
browser can send requests here, and the art may be unreleased.
"""

import re
from collections.abc import Iterable

_LOOPBACK = r"(localhost|127\.0\.0\.1|\[::1\])(:[0-9]{1,5})?"


class Access:
    def __init__(self, origins: Iterable[str]) -> None:
        self._origins = {origin.lower().removesuffix("/") for origin in origins}

    def refusal(self, host: str, origin: str | None) -> str | None:
        """Why a request with these headers is refused, if it is.

        `Host` is checked against DNS rebinding: a site that points its own name at 127.0.0.1 sends
        no foreign origin. Any port is accepted, so that tunnels and containers can forward to this
        one.
        """
        if not re.fullmatch(_LOOPBACK, host.lower()):
            return "Use localhost or 127.0.0.1 as the host name."
        if origin is not None and not self.allows(origin):
            return "This origin may not read the preview. See --allow-origin."
        return None

    def write_refusal(self, host: str, origin: str | None, media_type: str) -> str | None:
        """Only the preview's own page may write, and no other that may read.

        A browser gives each POST its page's origin, which is `null` for a sandboxed output. A form
        cannot send JSON's media type.
        """
        is_own = (origin or "").lower() == f"http://{host.lower()}"
        if not is_own or media_type != "application/json":
            return "Only the preview's own page may edit."
        return self.refusal(host, origin)

    def allows(self, origin: str) -> bool:
        if not re.fullmatch(r"[!-~]+", origin):  # It is sent back in a header.
            return False
        is_local = re.fullmatch(f"https?://{_LOOPBACK}", origin.lower())
        return bool(is_local or self._origins & {"*", origin.lower()})
