"""Reads forms, and keeps other sites from sending one for a visitor."""

import asyncio
import hmac
from collections import defaultdict
from collections.abc import Mapping
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, HTTPException, Request
from starlette.datastructures import FormData
from starlette.requests import ClientDisconnect

FORM_BYTES = 16 * 1024  # all of a form but its file
SENDING_SECONDS = 300


class WrongKeyError(HTTPException):
    """The form is none that this visitor was given."""


async def same_origin(request: Request) -> None:
    """A browser says where a form came from, in one header or the other."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    if site:
        ours = site in ("same-origin", "none")
    else:
        ours = origin is None or urlsplit(origin).netloc == request.headers.get("host")
    if not ours:
        raise HTTPException(403, "That form came from another site; use this site's own.")


def require_key(key: str, form: Mapping[str, object]) -> None:
    if not hmac.compare_digest(str(form.get("key")).encode(errors="replace"), key.encode()):
        raise WrongKeyError(403, "That form is out of date; reload the page and try again.")


def require_length(request: Request, most: int = FORM_BYTES, limit: str = "") -> None:
    """Refuse a request that declares too much. The server reads no more than that."""
    declared = request.headers.get("content-length", "")
    if not declared.isdecimal() or "transfer-encoding" in request.headers:
        raise HTTPException(411, "The request must state its Content-Length.")
    if int(declared) > most:
        raise HTTPException(413, f"That is too large. {limit}".strip())


async def read_form(request: Request, files: int) -> FormData:
    try:
        async with asyncio.timeout(SENDING_SECONDS):
            return await request.form(max_files=files, max_fields=8)
    except ClientDisconnect:
        raise HTTPException(408, "The form was cut off on its way; try again.") from None
    except TimeoutError:
        raise HTTPException(408, "The form took too long to arrive; try again.") from None
    except ValueError:
        raise HTTPException(400, "The form is malformed; send multipart/form-data.") from None


async def _open_form(request: Request) -> Mapping[str, str]:
    await same_origin(request)
    require_length(request)
    sent = await read_form(request, files=0)
    return defaultdict(str, {name: str(value).strip() for name, value in sent.items()})


# A form's text, in which a field that was not sent is empty. Anyone may send it.
OpenForm = Annotated[Mapping[str, str], Depends(_open_form)]


async def _signed_form(request: Request, form: OpenForm) -> Mapping[str, str]:
    request.state.visit.require_owner()
    require_key(request.state.visit.form_key, form)
    return form


# The same, from a visitor who is signed in.
Form = Annotated[Mapping[str, str], Depends(_signed_form)]
