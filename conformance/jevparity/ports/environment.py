"""What the user's environment gives to the kit, to a build and to an adapter."""

import os
import re
import ssl
import tempfile
from pathlib import Path

import platformdirs

from jevparity.errors import KitError

SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL|AUTH|COOKIE", re.I)
# Python's switches, apart from those that say where code is found and where bytecode goes.
_PYTHON_SWITCH = re.compile(
    r"PYTHON(?!(PATH|HOME|USERBASE|NOUSERSITE|PLATLIBDIR|DONTWRITEBYTECODE|PYCACHEPREFIX)$)"
    r"([A-Z0-9]+|_(COLORS|CPU_COUNT|GIL|JIT|CONTEXT_AWARE_WARNINGS|THREAD_INHERIT_CONTEXT))"
)
_CHANGES_BEHAVIOUR = re.compile(
    r"""
    # The kit's own names, and the settings of the SDKs and of their providers.
    (JEVPARITY|JEVJUDGE|JEV|TOOLNEXUS|TYPESAFE|OPENAI|OPENROUTER|ANTHROPIC|CLOUDFLARE)_.*
    # Where connections go, and whom they trust.
    | .*_PROXY | .*_CA_BUNDLE | SSL_CERT_(FILE|DIR) | NODE_EXTRA_CA_CERTS | OPENSSL_CONF
    # Each runtime's switches.
    | NODE_(OPTIONS|ENV|DEBUG.*|NO_WARNINGS|REDIRECT_WARNINGS|CHANNEL_.*) | UV_THREADPOOL_SIZE
    | JAVA_TOOL_OPTIONS | _JAVA_OPTIONS | JDK_JAVA_OPTIONS | JAVA_OPTS
    | GO(DEBUG|GC|MAXPROCS|MEMLIMIT|TRACEBACK) | RUST_(.*BACKTRACE|MIN_STACK)
    | ERL_[AZ]?FLAGS | ELIXIR_ERL_OPTIONS
    | DOTNET_(SYSTEM_.*|STARTUP_HOOKS|GC.*) | COMPLUS_.* | COREHOST_TRACE.*
    # Logging, tracing and colour.
    | DEBUG | RUST_LOG | (.*_)?LOG_?LEVEL | OTEL_.* | FORCE_COLOR | CLICOLOR_FORCE
    # The locale.
    | LANG | LANGUAGE | LC_.* | TZ
    """,
    re.I | re.X,
)
_FIXED = {"NO_PROXY": "*", "no_proxy": "*", "LANG": "C.UTF-8", "TZ": "UTC", "NETRC": os.devnull}


def build_environment() -> dict[str, str]:
    """Nearly all of the user's, since a build may need their proxies and registries."""
    kept = {name: value for name, value in os.environ.items() if not _PYTHON_SWITCH.fullmatch(name)}
    if not _has_home():
        kept["HOME"] = str(cache_folder())  # Most toolchains refuse to work without one.
    return kept


def adapter_environment() -> dict[str, str]:
    """The user's, without secrets, and without what would make an SDK behave otherwise."""
    kept = {
        name: value
        for name, value in build_environment().items()
        if not SECRET_NAME.search(name) and not _CHANGES_BEHAVIOUR.fullmatch(name)
    }
    return kept | _FIXED | _trust_on_demand()


def _trust_on_demand() -> dict[str, str]:
    """The system's certificates, as a folder in which OpenSSL looks one up when it needs it.

    Otherwise httpx reads them all for each new client, which takes as long as ten cases.
    """
    folder = ssl.get_default_verify_paths().openssl_capath
    is_indexed = any(Path(folder).glob("*.0"))
    return {"SSL_CERT_DIR": folder} if is_indexed else {}


def _has_home() -> bool:
    """Many containers give their user none."""
    home = os.environ.get("HOME", "")
    return os.path.isabs(home) and os.path.isdir(home) and os.access(home, os.W_OK)


def cache_folder() -> Path:
    if named := os.environ.get("JEVPARITY_CACHE"):
        return Path(named).absolute()
    return _in_the_users_cache() or _in_the_temporary_folder()


def _in_the_users_cache() -> Path | None:
    try:
        folder = platformdirs.user_cache_path("jevparity")
    except RuntimeError:  # No home folder can be found.
        return None
    if not folder.is_absolute():
        return None
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))
    return folder if os.path.isdir(nearest) and os.access(nearest, os.W_OK) else None


def _in_the_temporary_folder() -> Path:
    folder = Path(tempfile.gettempdir(), f"jevparity-cache-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    # We run what is in there, and anyone could have made a folder of that name.
    if folder.is_symlink() or folder.stat().st_uid != os.getuid():
        raise KitError(f"{folder} is not your own folder; set JEVPARITY_CACHE to one that is")
    return folder
