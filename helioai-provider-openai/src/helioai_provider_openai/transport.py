"""POSTs a request and reads its server-sent events; each failure becomes one sentence."""

from __future__ import annotations

import json
import time
from collections.abc import Iterator
from typing import Any

import httpx

from helioai import ConfigError, ProviderError
from helioai.jsonable import JsonObject, dumps
from helioai_provider_openai.settings import ServiceSettings

END = "[DONE]"
ATTEMPTS = 3
LONGEST_WAIT_S = 60.0
_PASSING_FAULTS = (408, 429, 500, 502, 503, 504, 529)


class Transport:
    def __init__(self, settings: ServiceSettings) -> None:
        self._settings = settings
        try:
            self._url = httpx.URL(settings.url)
        except httpx.InvalidURL:
            self._url = httpx.URL()
        if self._url.scheme not in ("http", "https") or not self._url.host:
            raise ConfigError(
                f"Set {settings.variable('url')} to the server's address, "
                "such as http://localhost:8080/v1."
            )
        bearer = {"Authorization": f"Bearer {settings.api_key}"} if settings.api_key else {}
        self._headers = {"Content-Type": "application/json", **bearer, **settings.headers}
        if not all(text.isascii() and text.isprintable() for text in self._headers.values()):
            raise ConfigError(
                f"{settings.variable('api_key')} or {settings.variable('headers')} holds a line "
                "break or a character that is not ASCII; enter it again."
            )

    def events(self, route: str, body: JsonObject) -> Iterator[JsonObject | str]:
        """Each event's object, and END if the server sends it. An unstreamed reply is one."""
        url = self._url.copy_with(path=self._url.path.rstrip("/").removesuffix(route) + route)
        server = f"{url.scheme}://{url.netloc.decode()}"
        timeout = httpx.Timeout(self._settings.timeout, connect=min(self._settings.timeout, 15))
        # Loading the certificates takes a while, and plain HTTP has no use for them.
        client = httpx.Client(timeout=timeout, headers=self._headers, verify=url.scheme == "https")
        try:
            with client:
                for attempt in range(1, ATTEMPTS + 1):
                    with client.stream("POST", url, content=dumps(body)) as response:
                        if response.is_success:
                            yield from self._read(response)
                            return
                        response.read()
                    if attempt == ATTEMPTS or (wait_s := _wait_s(response, attempt)) is None:
                        raise self._refusal(response)
                    time.sleep(wait_s)
        except (httpx.ConnectError, httpx.ConnectTimeout):
            raise ProviderError(
                f"Cannot reach the model server at {server}; check that it is running, "
                f"your network connection and {self._settings.variable('url')}."
            ) from None
        except httpx.TimeoutException:
            raise ProviderError(
                f"The model server was silent for {self._settings.timeout:g} s; "
                f"ask again, or raise {self._settings.variable('timeout')}."
            ) from None
        except httpx.HTTPError:
            raise cut_short() from None

    def _read(self, response: httpx.Response) -> Iterator[JsonObject | str]:
        if "event-stream" not in response.headers.get("content-type", ""):
            response.read()
            if not response.text.lstrip().startswith(("data:", ":", "event:")):
                yield from (self._parsed(response.text), END)
                return
        for line in _lines(response):
            if line.startswith("data:") and (data := line[5:].strip()):
                yield END if data == END else self._parsed(data)

    def _parsed(self, text: str) -> JsonObject:
        try:
            event = json.loads(text)
        except ValueError:
            event = None
        if not isinstance(event, dict):
            raise ProviderError(
                f"The reply is not a chat completion; check {self._settings.variable('url')}"
                ", which ends in /v1, or ask again."
            )
        if event.get("error"):
            raise ProviderError(f"The model server failed ({self._said(text)}); ask again.")
        return event

    def _refusal(self, response: httpx.Response) -> ProviderError:
        variable, status = self._settings.variable, response.status_code
        advice = {
            401: f"check {variable('api_key')}",
            402: "add credit to the account",
            403: f"check {variable('api_key')} and that it may use this model",
            404: f"check {variable('model')} and {variable('url')}, which ends in /v1",
            413: "start a new session, or use a model that takes more text",
            429: "wait a while, or check the account's quota",
        }.get(status, "try again later" if status >= 500 else "check the model's settings")
        said = self._said(response.text) or response.reason_phrase
        return ProviderError(f"The model server answered {status} ({said}); {advice}.")

    def _said(self, body: str) -> str:
        """The server's own words, without any key that it echoes."""
        try:
            said: Any = json.loads(body)
        except ValueError:
            said = "" if body.lstrip().startswith("<") else body
        for key in ("error", "message"):
            said = said.get(key, said) if isinstance(said, dict) else said
        text = " ".join(str(said).split())
        for secret in (self._settings.api_key, *self._settings.headers.values()):
            if len(secret) > 5:
                text = text.replace(secret.split()[-1], "[hidden]")
        return text[:300].rstrip(".")


def cut_short() -> ProviderError:
    return ProviderError("The model's reply was cut short by the connection; ask again.")


def _lines(response: httpx.Response) -> Iterator[str]:
    """httpx's own line reader also breaks at U+2028, which JSON may hold unescaped."""
    rest = ""
    for text in response.iter_text():
        *lines, rest = (rest + text).split("\n")
        yield from lines
    if rest.strip().endswith(("}", END)):
        yield rest


def _wait_s(response: httpx.Response, attempt: int) -> float | None:
    """How long to wait before another attempt; None if waiting will not help."""
    if response.status_code not in _PASSING_FAULTS or "insufficient_quota" in response.text:
        return None
    try:
        asked = float(response.headers.get("retry-after", attempt))
    except ValueError:
        asked = attempt
    return asked if 0 <= asked <= LONGEST_WAIT_S else None
