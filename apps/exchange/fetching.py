"""Fetches a URL that a shop gave, without letting it reach into the network that GoesWith runs in."""

import gzip
import io
import socket
import ssl
import threading
import time
import zlib
from collections.abc import Callable
from concurrent.futures import Future, wait
from http.client import IncompleteRead, RemoteDisconnected

import requests
from requests_hardened import Config, HTTPSession
from requests_hardened.ip_filter import InvalidIPAddress
from urllib3.exceptions import HTTPError, ReadTimeoutError

from apps.core.errors import Refused
from apps.exchange import archives, limits

POLL_SECONDS = 0.25
SLOWEST = 1_000  # bytes a second, on average
SLOW_AFTER = 120  # seconds, before which a download may be slower
CAUSES: dict[type[Exception] | tuple[type[Exception], ...], str] = {
    InvalidIPAddress: "leads to a private address, which an admin can allow in the settings",
    requests.TooManyRedirects: "redirects too many times",
    socket.gaierror: "has a host name that could not be found",
    ssl.SSLCertVerificationError: "has a certificate that is expired or cannot be trusted",
    ssl.SSLError: "could not make a secure connection",
    (TimeoutError, ReadTimeoutError): "did not answer in time",
    ConnectionRefusedError: "refused the connection",
    RemoteDisconnected: "closed the connection without an answer",
    (IncompleteRead, EOFError, ConnectionError): "broke off before the end",
    (zlib.error, gzip.BadGzipFile): "sent compressed data that is damaged",
    (requests.exceptions.InvalidURL, requests.exceptions.InvalidSchema): "leads to something that is not a web address",
    requests.ConnectionError: "could not be reached, or is not a web server",
}


def fetch(
    url: str,
    *,
    private_addresses: bool,
    most_bytes: int,
    most_seconds: float,
    meanwhile: Callable[[], object] = lambda: None,
) -> bytes:
    """A refusal's message goes on from the URL, as in "… answered 404"; it never holds the URL itself.

    The request runs in a thread, so that no server can keep the caller waiting. `meanwhile` is called several times a
    second, and may raise to end the download.
    """
    body, started = io.BytesIO(), time.monotonic()
    outcome: Future[bytes] = Future()

    def download() -> None:
        try:
            outcome.set_result(_download(url, body, private_addresses, most_bytes))
        except Exception as error:
            outcome.set_exception(error)

    with body:  # Once it is closed, the thread's next write ends the thread.
        threading.Thread(target=download, daemon=True).start()
        while not wait([outcome], POLL_SECONDS).done:
            meanwhile()
            seconds = time.monotonic() - started
            if seconds > most_seconds:
                raise Refused(f"took more than {most_seconds:,.0f} seconds")
            if seconds > SLOW_AFTER and body.tell() < SLOWEST * seconds:
                raise Refused(f"is too slow: it sent {body.tell():,} bytes in {seconds:,.0f} seconds")
    try:
        return outcome.result()
    except (InvalidIPAddress, OSError, HTTPError, ValueError, EOFError, zlib.error) as error:
        raise Refused(_cause(error)) from error


def _cause(error: BaseException) -> str:
    """The libraries wrap an error in several others, so the whole chain is searched."""
    chain = [error]
    while inner := chain[-1].__cause__ or chain[-1].__context__:
        chain.append(inner)
    known = (cause for kind, cause in CAUSES.items() if any(isinstance(each, kind) for each in chain))
    return next(known, "sent an answer that could not be read")


def _download(url: str, body: io.BytesIO, private_addresses: bool, most_bytes: int) -> bytes:
    config = Config(
        ip_filter_enable=not private_addresses,
        ip_filter_allow_loopback_ips=False,
        never_redirect=False,
        default_timeout=(10, 30),
        user_agent_override="GoesWith",
    )
    too_large = f"is larger than {most_bytes // limits.MB:,} MB"
    with HTTPSession(config) as session:
        session.trust_env = False  # A proxy would get round the check, and .netrc is not a shop's to use.
        session.max_redirects = 5
        # Or requests would read a redirect's body, however long.
        session.hooks["response"].append(lambda answer, **_: answer.close() if answer.is_redirect else None)
        with session.get(url, stream=True, headers={"Accept-Encoding": "gzip"}) as answer:
            if answer.status_code != 200:
                raise Refused(f"answered {answer.status_code}")
            # urllib3 would unpack a gzip stream that is cut short without an error.
            is_gzip = answer.headers.get("Content-Encoding", "").lower() in ("gzip", "x-gzip")
            while part := answer.raw.read1(1 << 16, decode_content=not is_gzip):
                body.write(part)
                if body.tell() > most_bytes:
                    raise Refused(too_large)
    try:
        return archives.gunzipped("It", body.getvalue(), most_bytes) if is_gzip else body.getvalue()
    except Refused as error:
        raise Refused(too_large) from error
