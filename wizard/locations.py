"""Where the wizard's own files and its stored state live."""

import os
import sys
from pathlib import Path
from typing import Any

import tomli

PACKAGE = Path(__file__).resolve().parent


def resource(*parts: str) -> Path:
    """A path under resources/: inside the package in a wheel, beside it in a checkout."""
    packaged = PACKAGE / "resources"
    root = packaged if packaged.is_dir() else PACKAGE.parent / "resources"
    return root.joinpath(*parts)


def shipped_table(path: Path) -> dict[str, Any]:
    """A TOML file under resources/. tomli is tomllib compiled, and takes a third of the time."""
    return tomli.loads(path.read_text(encoding="utf-8"))


def typed_path(word: str) -> Path:
    """Windows shells leave "~" as it is, and Path's own expansion raises for an unknown user."""
    return Path(os.path.abspath(os.path.expanduser(word)))  # noqa: PTH100, PTH111


def state_home() -> Path:
    """Holds runs, backups, Pythons and default environments. It outlives the program."""
    if moved := os.environ.get("GPU_WIZARD_HOME"):
        return typed_path(moved)
    from platformdirs import user_data_path

    # Short on Windows, where torch's own files come close to the 260-character limit.
    name = "GPUWizard" if sys.platform == "win32" else "gpu-setup-wizard"
    return user_data_path(name, appauthor=False)


def python_in(prefix: Path) -> Path:
    """The interpreter of a venv or a conda prefix."""
    if sys.platform != "win32":
        return prefix / "bin" / "python"
    at_top = prefix / "python.exe"
    return at_top if at_top.exists() else prefix / "Scripts" / "python.exe"


def site_packages_in(prefix: Path, python_version: str) -> Path:
    if sys.platform == "win32":
        return prefix / "Lib" / "site-packages"
    return prefix / "lib" / f"python{python_version}" / "site-packages"
