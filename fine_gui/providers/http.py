"""HTTP with the limits that every request needs: a deadline, a size cap, no proxy on loopback."""

import asyncio
import ipaddress
import json
import ssl
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import httpx

from fine_gui import __version__
from fine_gui.domain.errors import FineError
from fine_gui.providers.certificates import ca_file
from fine_gui.providers.keys import redact

CONNECT_SECONDS = 10
MAX_BODY_BYTES = 16 * 1024**2


class NoConnection(FineError):
    """Nothing answered at the address."""


class NoResponse(FineError):
    """The server was reached, but no whole response came."""


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    headers: httpx.Headers
    body: bytes

    def json(self) -> Any:
        """The parsed body, or None: servers send HTML or nothing too."""
        try:
            return json.loads(self.body.decode("utf-8-sig", "replace"))
        except (ValueError, RecursionError):
            return None


@cache
def _trust(extra: Path | None) -> ssl.SSLContext:
    """Built once, since loading certificates is slow."""
    try:
        context = httpx.create_ssl_context()
        if extra:
            context.load_verify_locations(extra)
    except OSError as error:
        raise FineError(f"Cannot read the CA file or SSL_CERT_FILE: {error}.") from error
    return context


def _is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def open_client(url: str) -> httpx.AsyncClient:
    try:
        return httpx.AsyncClient(
            headers={"User-Agent": f"fine-gui/{__version__}"},
            verify=_trust(ca_file()),
            timeout=httpx.Timeout(None, connect=CONNECT_SECONDS),
            trust_env=not _is_loopback(url),
        )
    except (ImportError, ValueError) as error:
        raise FineError(f"The proxy set in the environment cannot be used: {error}") from error


def join(base_url: str, path: str, **query: str) -> str:
    parts = urlsplit(base_url)
    full_query = "&".join(filter(None, (parts.query, urlencode(query))))
    return parts._replace(path=f"{parts.path}/{path}", query=full_query).geturl()


async def exchange(
    client: httpx.AsyncClient,
    url: str,
    payload: object,
    seconds: float,
    headers: dict[str, str],
    on_bytes: Callable[[int], None] | None = None,
) -> Response:
    """POST the payload, or GET without one. The deadline covers a body that only drips."""
    host = urlsplit(url).netloc
    method = "GET" if payload is None else "POST"
    body = bytearray()
    try:
        async with (
            asyncio.timeout(seconds),
            client.stream(method, url, json=payload, headers=headers) as response,
        ):
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise NoResponse(f"{host} sent a reply of more than 16 MB.")
                if on_bytes:
                    on_bytes(len(body))
    except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError, httpx.InvalidURL) as error:
        raise NoConnection(f"Cannot connect to {host}: {_cause(error)}.") from None
    except TimeoutError:
        raise NoResponse(f"{host} timed out after {seconds:g} s.") from None
    except httpx.HTTPError as error:
        raise NoResponse(f"The connection to {host} broke: {_cause(error)}.") from None
    return Response(response.status_code, response.headers, bytes(body))


def _cause(error: Exception) -> str:
    if isinstance(error, httpx.ConnectTimeout):
        return "timed out"
    text = redact(str(error)).rstrip(".") or type(error).__name__
    if "CERTIFICATE_VERIFY_FAILED" in text:
        return "its certificate is not trusted. Name your CA file (--ca-file, or the Run menu)"
    return "no server is listening there" if text == "All connection attempts failed" else text


async def download(url: str, on_bytes: Callable[[int], None]) -> bytes:
    async with open_client(url) as client:
        client.follow_redirects = True
        response = await exchange(client, url, None, 120, {}, on_bytes)
    if response.status != 200:
        raise NoResponse(f"{urlsplit(url).netloc} answered HTTP {response.status}.")
    return response.body
