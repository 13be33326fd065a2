"""Who may read the preview.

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

    def allows(self, origin: str) -> bool:
        if not re.fullmatch(r"[!-~]+", origin):  # It is sent back in a header.
            return False
        is_local = re.fullmatch(f"https?://{_LOOPBACK}", origin.lower())
        return bool(is_local or self._origins & {"*", origin.lower()})
