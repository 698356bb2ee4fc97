"""Text as the page carries it: gzip in base64, which `unpacked` in static/dom.js opens."""

import base64
import gzip


def packed(text: str, level: int = 6) -> str:
    return base64.b64encode(gzip.compress(text.encode(errors="replace"), level, mtime=0)).decode()
