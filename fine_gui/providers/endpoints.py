"""Turns a SPEC into an endpoint, and an endpoint into the server that answers for it."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from fine_gui.domain.errors import FineError
from fine_gui.domain.runs import LOCAL, PHRASES, Endpoint
from fine_gui.providers.base import Notify, Server
from fine_gui.providers.keys import KEY_VARIABLE, find_key
from fine_gui.providers.local import LocalServer
from fine_gui.providers.phrases import PhrasesServer

OPENAI = "openai"
OPENAI_BASE_URL = "https://api.openai.com/v1"
SERVER_MAX_TOKENS = 4096
LOCAL_MAX_TOKENS = 256


def parse_endpoint(spec: str, base_url: str = "", max_tokens: int | None = None) -> Endpoint:
    spec = spec.strip()
    if spec == PHRASES:
        return Endpoint(PHRASES)
    provider, _, model = spec.partition("/")
    if provider not in (OPENAI, LOCAL) or not model.strip():
        raise FineError(
            f"“{spec}” is not a model. Write openai/NAME for any OpenAI-compatible server, "
            "or local/NAME for a Hugging Face model or folder."
        )
    if provider == OPENAI:
        return Endpoint(spec, parse_base_url(base_url), max_tokens or SERVER_MAX_TOKENS)
    if base_url:
        raise FineError(f"{spec} runs on this computer, so it takes no base URL.")
    folder = Path(model).expanduser()
    if folder.is_dir():  # a resume may start in another folder
        spec = f"{LOCAL}/{folder.resolve()}"
    elif folder.is_absolute() or model.startswith("."):
        raise FineError(f"The model folder {model} does not exist.")
    return Endpoint(spec, "", max_tokens or LOCAL_MAX_TOKENS)


def parse_base_url(written: str) -> str:
    url = written.strip() or os.environ.get("OPENAI_BASE_URL", "").strip() or OPENAI_BASE_URL
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if "@" in url.partition("?")[0] or re.search(r"[?&][\w-]*(key|token|secret|sig)", url, re.I):
        raise FineError(
            f"The base URL holds a secret, and a study never stores one. Set {KEY_VARIABLE}."
        )
    if not valid or re.search(r"[\s\x00-\x1f]", url):
        raise FineError(f"“{url}” is not a base URL such as http://localhost:8000/v1.")
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return parts._replace(path=path, fragment="").geturl()


def require_key(endpoint: Endpoint) -> None:
    """Fail before a run starts where a key is certain to be needed."""
    if endpoint.base_url == OPENAI_BASE_URL and not find_key(endpoint.base_url):
        raise FineError(
            f"{endpoint.spec} needs an API key: set {KEY_VARIABLE}, or give the base URL of "
            "your own server (--base-url, --judge-base-url)."
        )


def server_name(endpoint: Endpoint) -> str:
    """Endpoints with the same name share a server, and so its limit on requests in flight."""
    return endpoint.base_url or endpoint.provider


def open_server(endpoint: Endpoint, concurrency: int, timeout: float, notify: Notify) -> Server:
    if endpoint.spec == PHRASES:
        return PhrasesServer()
    if endpoint.provider == LOCAL:
        return LocalServer(notify)
    from fine_gui.providers.openai_server import OpenAIServer  # httpx loads on demand

    cap_field = "max_completion_tokens" if endpoint.base_url == OPENAI_BASE_URL else "max_tokens"
    return OpenAIServer(endpoint.base_url, concurrency, timeout, notify, cap_field)
