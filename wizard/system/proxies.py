"""The proxies that pip's settings, the variables or Windows name, for a program that reads none."""

import re
import urllib.request

from wizard.system.pip_settings import PipSettings
from wizard.system.windows import registry

INTERNET_SETTINGS = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Internet Settings"


def proxies_in_use(pip: PipSettings) -> dict[str, str]:
    """By scheme. "no" has the exceptions."""
    system = urllib.request.getproxies()
    chosen = {it: pip.proxy or system.get(it) or system.get("all") for it in ("http", "https")}
    proxies = {kind: it if "://" in it else f"http://{it}" for kind, it in chosen.items() if it}
    exceptions = system.get("no")
    if system and not urllib.request.getproxies_environment():
        listed = (registry.read_text(INTERNET_SETTINGS, "ProxyOverride") or "").split(";")
        names = (name.strip().removeprefix("*.") for name in listed)
        exceptions = ",".join(name for name in names if re.fullmatch(r"[\w.-]+", name))
    return proxies | {"no": exceptions} if proxies and exceptions else proxies
