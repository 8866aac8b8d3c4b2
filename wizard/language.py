"""Which language the wizard speaks: the variable, else the user's choice, else the system's."""

import os
import sys
from pathlib import Path

from wizard.locations import resource, shipped_table, state_home
from wizard.messages import set_language

ENGLISH = "en"


def languages() -> dict[str, str]:
    """Each language's code, and its name for itself."""
    return shipped_table(resource("translations", "languages.toml"))


def current_language() -> str:
    wanted = os.environ.get("GPU_WIZARD_LANGUAGE") or _remembered() or _of_the_system()
    return _nearest(wanted)


def choose_language(code: str) -> None:
    """Switches now, for the processes that we start too, and for later runs where it can."""
    os.environ["GPU_WIZARD_LANGUAGE"] = code
    set_language(code)
    try:
        state_home().mkdir(parents=True, exist_ok=True)
        _choice_file().write_text(code, encoding="ascii")
    except OSError:
        return  # A read-only home must not stop the switch.


def _choice_file() -> Path:
    return state_home() / "language.txt"


def _remembered() -> str:
    try:
        return _choice_file().read_text(encoding="utf-8-sig", errors="replace").strip()
    except OSError:
        return ""


def _of_the_system() -> str:
    if sys.platform == "win32":
        import ctypes
        import locale

        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    names = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
    return next((os.environ[name].split(":")[0] for name in names if os.environ.get(name)), "")


def _nearest(name: str) -> str:
    """ko_KR.UTF-8 is Korean. Any Chinese gets the Simplified that there is."""

    def stem(code: str) -> str:
        return code.lower().replace("-", "_").replace(".", "_").partition("_")[0]

    return next((code for code in languages() if stem(code) == stem(name)), ENGLISH)
