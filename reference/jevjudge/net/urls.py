"""Where a request goes, and through which proxy."""

import ipaddress
from functools import lru_cache
from importlib.util import find_spec
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import httpx

from jevjudge.errors import ConfigurationError


def joined(base_url: str, path: str) -> httpx.URL:
    """The path under the base URL. The queries of both are kept, and a fragment is not."""
    try:
        base, (route, _, query) = urlsplit(base_url.strip()), path.partition("?")
        whole = base._replace(
            path=f"{base.path.rstrip('/')}/{route.lstrip('/')}",
            query="&".join(filter(None, [base.query, query])),
            fragment="",
        )
        url = httpx.URL(whole.geturl())
        if url.scheme in ("http", "https") and url.host and not url.userinfo and base.port != 0:
            return url
    except (httpx.InvalidURL, ValueError):
        pass  # Raised below: a chained error would quote the URL, which may hold a password.
    raise ConfigurationError("base_url must be an http or https URL, with no password in it")


def is_loopback(url: httpx.URL) -> bool:
    """Whether the URL names this machine."""
    return _is_loopback_host(url.host)


@lru_cache(maxsize=64)  # It is asked twice in each call, and parsing an address is slow.
def _is_loopback_host(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def proxy_for(url: httpx.URL) -> httpx.Proxy | None:
    """The proxy that the environment gives for a URL. Loopback never has one."""
    proxies = getproxies()
    address = proxies.get(url.scheme) or proxies.get("all")
    if not address or is_loopback(url) or _is_exempt(url):
        return None
    if address.startswith("socks") and find_spec("socksio") is None:
        raise ConfigurationError("the environment names a SOCKS proxy: install httpx[socks]")
    try:
        return httpx.Proxy(address if "://" in address else f"http://{address}")
    except (httpx.InvalidURL, ValueError):
        raise ConfigurationError(f"the environment's {url.scheme} proxy is no proxy URL") from None


def _is_exempt(url: httpx.URL) -> bool:
    """NO_PROXY may list a host alone, or with its port, even where that is the default one."""
    host = f"[{url.host}]" if ":" in url.host else url.host
    port = url.port or (443 if url.scheme == "https" else 80)
    return bool(proxy_bypass(url.host) or proxy_bypass(f"{host}:{port}"))
