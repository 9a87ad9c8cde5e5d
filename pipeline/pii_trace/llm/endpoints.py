"""Where a model's calls go, and which key goes with them. The announced host and the real one both come from here."""

import ipaddress
import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from pydantic import ValidationError

from pii_trace.errors import UsageError
from pii_trace.llm.settings import ModelSettings

VENDOR_URLS = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
OWN_KEY_VARIABLE = "PII_TRACE_API_KEY"
NO_KEY = "none"  # the SDKs insist on some key, also for servers that want none


@dataclass(frozen=True, slots=True)
class Endpoint:
    url: str
    key: str = field(repr=False)
    key_variable: str
    vendor_account: bool  # whether the vendor's variables in the environment are meant for this server
    proxy: str | None = field(repr=False)

    @property
    def host(self) -> str:
        host = urlsplit(self.url).netloc
        return f"{host} (through the proxy {urlsplit(self.proxy).hostname})" if self.proxy else host

    @property
    def hosted(self) -> bool:
        return _is_vendor(self.url)

    def without_key(self, text: str) -> str:
        return text if self.key == NO_KEY else text.replace(self.key, "…")


def endpoint_of(name: str, settings: ModelSettings) -> Endpoint | None:
    """`base_url` wins, then the SDK's own variable, such as OPENAI_BASE_URL, then the vendor's address.

    The vendor's key goes only to the vendor, or to the server that the same environment names for it.
    A model that runs in this process has no endpoint.
    """
    provider = name.partition(":")[0]
    if provider not in VENDOR_URLS:
        return None
    usual_url = _url_in(f"{provider.upper()}_BASE_URL")
    url = (settings.base_url or usual_url or VENDOR_URLS[provider]).rstrip("/")
    if provider == "anthropic":
        url = url.removesuffix("/v1")  # this SDK adds it, and one --base-url should serve both
    vendor_account = _origin(url) in {_origin(VENDOR_URLS[provider]), _origin(usual_url or "")}
    variable = settings.api_key_env or (f"{provider.upper()}_API_KEY" if vendor_account else OWN_KEY_VARIABLE)
    key = os.environ.get(variable, "").strip()
    if not key and (settings.api_key_env or _is_vendor(url)):
        raise UsageError(f"{name} needs an API key: set {variable}, or name a server of your own with --base-url.")
    if not (key.isascii() and key.isprintable()):
        raise UsageError(f"{variable} holds characters that no API key has; set it again.")
    return Endpoint(url, key or NO_KEY, variable, vendor_account, _proxy_for(url))


def _url_in(variable: str) -> str | None:
    try:
        return ModelSettings(base_url=os.environ.get(variable) or None).base_url
    except ValidationError:
        raise UsageError(f"{variable} must be a plain URL such as http://localhost:11434/v1, or be unset.") from None


def _origin(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    return parts.scheme, parts.netloc.lower()


def _is_vendor(url: str) -> bool:
    return _origin(url) in map(_origin, VENDOR_URLS.values())


def _proxy_for(url: str) -> str | None:
    """The environment's proxy, but never for this machine: text meant to stay here must not leave it."""
    from urllib.request import getproxies, proxy_bypass

    parts = urlsplit(url)
    proxies = getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or _is_this_machine(parts.hostname or "") or proxy_bypass(parts.netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def _is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return address.is_loopback or address.is_unspecified
