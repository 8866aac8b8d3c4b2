"""The ways in which work stops early."""

import errno

from wizard.messages import Message, msg, render


class WizardError(Exception):
    """A failure with a message for the user, and separate details for whoever helps them."""

    def __init__(self, message: Message, details: str = "") -> None:
        super().__init__(message, details)
        self.message = message
        self.details = details

    def __str__(self) -> str:
        return render(self.message)


class BadInput(WizardError):
    """An option or a file that the user gave cannot be used."""


class Waiting(WizardError):
    """Nothing failed, but the run cannot go on until the user acts or restarts the PC."""

    def __init__(self, message: Message, details: str = "", *, restart: bool = False) -> None:
        super().__init__(message, details)
        self.restart = restart


class Cancelled(WizardError):
    def __init__(self) -> None:
        super().__init__(msg("common.cancelled"))


def as_wizard_error(error: Exception) -> WizardError:
    """Gives any exception a plain message, keeping its traceback as the details."""
    if isinstance(error, WizardError):
        return error
    import traceback

    details = "".join(traceback.format_exception(error))
    if not isinstance(error, OSError):
        return WizardError(msg("common.unexpected", error=repr(error)), details)
    path = str(error.filename or "")
    if error.errno in (errno.ENOSPC, errno.EDQUOT):
        return WizardError(msg("common.disk-full"), details)
    if error.errno == errno.ENAMETOOLONG:
        return BadInput(msg("common.system-error", error=str(error)), details)
    if path and error.errno in (errno.EACCES, errno.EPERM, errno.EROFS):
        return WizardError(msg("common.not-allowed", path=path), details)
    return WizardError(msg("common.system-error", error=str(error)), details)
