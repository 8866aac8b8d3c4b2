"""Downloading a vendor's installer and, with consent, running it as an administrator."""

import fnmatch
import re
import shutil
import time
from pathlib import Path

import msgspec

from wizard.errors import Cancelled, Waiting, WizardError
from wizard.events import Question
from wizard.locations import resource, shipped_table, state_home
from wizard.messages import Message, msg, size
from wizard.steps.base import Context
from wizard.system.download import download
from wizard.system.windows import elevate
from wizard.system.windows.signature import BadSignature

DOWNLOAD_SHARE = 0.6
# Stricter than a URL parser, so that no two parsers can disagree about the host.
_PLAIN_HTTPS = re.compile(r"https://([a-z0-9.-]+)(?::443)?/")


class Vendor(msgspec.Struct, frozen=True):
    """A table of resources/windows_installers.toml."""

    url: str
    page: str
    hosts: tuple[str, ...]
    signer: str
    arguments: tuple[str, ...]
    restart_codes: tuple[int, ...]

    def serves(self, url: str) -> bool:
        match = _PLAIN_HTTPS.match(url.lower())
        return bool(match and any(fnmatch.fnmatchcase(match[1], host) for host in self.hosts))


def load_vendor(name: str) -> Vendor:
    tables = shipped_table(resource("windows_installers.toml"))
    return msgspec.convert(tables[name], Vendor)


class Installer(msgspec.Struct, frozen=True):
    """`name` names its folder and file. `refusal` says what is left to one who says no."""

    vendor: Vendor
    name: str
    url: str
    consent: Message
    refusal: Message
    usual_seconds: int


def run_installer(installer: Installer, context: Context) -> int:
    """Returns the exit code. The download is kept for the next try unless it ran or is bad."""
    # Alone in its folder, since a program looks for libraries beside itself first.
    program = state_home() / "installers" / installer.name / f"{installer.name}.exe"
    try:
        if not program.exists():
            _download(installer, program, context)
        code = _run(installer, program, context)
    except (Waiting, Cancelled):
        raise
    except WizardError as error:
        if isinstance(error, BadSignature):
            shutil.rmtree(program.parent, ignore_errors=True)
        message = msg("windows.or-by-hand", problem=error.message, page=installer.vendor.page)
        raise WizardError(message, error.details) from error
    shutil.rmtree(program.parent, ignore_errors=True)
    return code


def _download(installer: Installer, program: Path, context: Context) -> None:
    def show(done: int, total: int | None) -> None:
        status = msg("windows.downloading", done=size(done), total=size(total)) if total else None
        context.progress(DOWNLOAD_SHARE * done / total if total else 0, status)

    context.log(installer.url)
    allowed = installer.vendor.serves
    download(installer.url, program, allowed=allowed, on_progress=show, cancel=context.cancel)


def _run(installer: Installer, program: Path, context: Context) -> int:
    agreed_at = 0.0

    def consent() -> None:
        nonlocal agreed_at
        agreed = context.frontend.confirm(Question(installer.consent, msg("windows.install")))
        if context.cancel.is_set():
            raise Cancelled
        if not agreed:
            raise Waiting(installer.refusal)
        agreed_at = time.monotonic()
        show()

    def show() -> None:
        """The installer reports no progress, so the bar creeps towards its end."""
        elapsed = time.monotonic() - agreed_at
        left = (1 - DOWNLOAD_SHARE) / (1 + 3 * elapsed / installer.usual_seconds)
        context.progress(1 - left, msg("windows.installing"))

    vendor = installer.vendor
    try:
        return elevate.run_signed(
            program, vendor.arguments, signer=vendor.signer, consent=consent, on_tick=show
        )
    except elevate.NotElevated as error:
        context.log(error.message)
        raise Waiting(installer.refusal, error.details) from error


def written(code: int) -> str:
    """An exit code as support pages write it."""
    return str(code) if code < 0x10000 else f"0x{code:08X}"
