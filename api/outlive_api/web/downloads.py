"""Downloads are always attachments, so that a browser never runs what a user uploaded."""

import mimetypes
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from fastapi.responses import StreamingResponse

# For a route's decorator, so that generated clients expect or send bytes.
_BYTES = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
BINARY: dict[str, Any] = {"response_class": StreamingResponse, "responses": {200: _BYTES}}
BYTES_BODY = {"requestBody": {"required": True, **_BYTES}}
# A page could load these from our own origin and run them.
_ACTIVE = re.compile("javascript|css|wasm")


def attachment(name: str, size: int, content: Iterable[bytes]) -> StreamingResponse:
    name = re.sub(r"[/\\\x00-\x1f]", "_", name)
    media_type, packed = mimetypes.guess_type(f"/{name}")
    if packed or not media_type or _ACTIVE.search(media_type):
        media_type = "application/octet-stream"
    plain = re.sub(r"[^A-Za-z0-9._ -]", "_", name)
    headers = {
        "Content-Type": media_type,
        "Content-Disposition": f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}",
        "Content-Length": str(size),
    }
    return StreamingResponse(content, headers=headers)
