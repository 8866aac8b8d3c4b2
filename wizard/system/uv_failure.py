"""Words uv's failures by their cause, since its own text is a chain of library errors."""

import re

from wizard.errors import WizardError
from wizard.messages import Message, msg

LONGEST_REASON = 600
_STATUS = re.compile(r"HTTP status (?:client|server) error \((\d{3})")
_DENIED = re.compile(
    r"[`:] ?((?:/|[A-Z]:\\)[^`\n]*?)`?:? "
    r"(?:Permission denied|Read-only file system|Access is denied)"
    r'|\(os error (?:5|13|30)\) at path "([^"\n]+)"'
)
_LOST = (
    r"network timeout|operation timed out|error reading a body|connection closed|connection reset"
)


def uv_failure(transcript: str) -> WizardError:
    """The whole transcript becomes the details."""
    lines = [line.strip() for line in transcript.splitlines() if line.strip()]
    start = next((n for n, line in enumerate(lines) if line.startswith(("error", "×"))), -1)
    reason = " ".join(line for line in lines[start:] if not line.startswith("hint"))
    known = _cause(" ".join(lines[start:])[:10_000])
    return WizardError(known or msg("common.uv-failed", reason=reason[:LONGEST_REASON]), transcript)


def _cause(said: str) -> Message | None:
    # Only the site: the rest of an address may hold a token.
    address = re.search(r"(https?://)(?:\S*@)?([^\s/`)]+)", said)
    site = address[1] + address[2] if address else msg("network.the-index")
    if re.search(r"No space left on device|quota exceeded|\(os error 112\)", said, re.I):
        return msg("common.disk-full")
    if denied := _DENIED.search(said):
        return msg("common.not-allowed", path=denied[1] or denied[2])
    if "invalid peer certificate" in said:
        return msg("common.download-certificate", url=site)
    if status := _STATUS.search(said):
        reason = msg("common.download-status", status=int(status[1]))
    elif re.search(r"tunnel error|proxy authentication", said):
        reason = msg("common.download-proxy")
    elif re.search(r"dns error|tcp connect error", said):
        reason = msg("network.unreachable")
    elif "too many redirects" in said:
        reason = msg("network.redirect-loop")
    elif "`Content-Type`" in said:
        reason = msg("network.no-list")
    elif re.search(_LOST, said, re.I):
        reason = msg("common.download-cut")
    elif re.search(r"Hash mismatch|Failed to read from zip|Bad CRC", said):
        return msg("network.not-as-listed")
    else:
        return None
    return msg("network.packages-failed", site=site, reason=reason)
