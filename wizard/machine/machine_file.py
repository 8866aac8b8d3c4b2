"""Reads a machine file as people type it, or the machine inside a report."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from wizard.errors import BadInput
from wizard.machine.detect import detect, with_local_software
from wizard.machine.host import normal_arch
from wizard.machine.model import MOST_GPUS, Gpu, Machine, OperatingSystem
from wizard.messages import msg
from wizard.system.files import convert_stored, parse_json, read_text

LIMIT = 5_000_000
# A browser's "Save as" may reorder or requote the attributes. The data holds no "<".
REPORT_DATA = re.compile(r"<script\b[^<>]{0,200}\bgpu-wizard-report\b[^<>]{0,200}>([^<]*)", re.I)
_FENCED = re.compile(r"```\w{0,9}\s([^`]*)```")
_SYSTEMS = {"darwin": "macos", "wsl2": "wsl"}
_EXAMPLES = {
    "driver": '"537.58"',
    "glibc": '"2.35"',
    "pci_id": '"2504"',
    "compute_capability": '"8.6"',
}
# Misspelt, these would silently count as absent. Other unknown keys may be a later release's.
_DECISIVE = {"gpus", "driver", "glibc", "version", "pci_id", "compute_capability", "memory_mib"}
_KEYS_COMPARED = 50
Rule = Callable[[str], str | None]


def machine_for(path: Path | None) -> Machine:
    """This machine, or the hardware, driver and OS of the one in the file."""
    return with_local_software(load_machine(path)) if path else detect()


def load_machine(path: Path) -> Machine:
    source, name = read_text(path, LIMIT).strip(), str(path)
    inner = REPORT_DATA.search(source) if source.startswith("<") else _FENCED.fullmatch(source)
    data = parse_json(
        inner[1] if inner else source,
        name,
        # Keeps a number such as 537.50 as it was typed.
        parse_float=str,
        object_pairs_hook=lambda pairs: _once_each(pairs, name),
    )
    return parse_machine(data, name)


def parse_machine(data: Any, name: str) -> Machine:
    if isinstance(data, dict) and "os" not in data and isinstance(data.get("machine"), dict):
        data = data["machine"] | {"format": data.get("format", 1)}
    data = _tidy(data, Machine, {"driver": _number}, name)
    if isinstance(data, dict):
        if data.get("format") in ("1", "1.0"):
            data["format"] = 1
        if "os" in data:
            data["os"] = _tidy(data["os"], OperatingSystem, _OS_RULES, name)
        if isinstance(gpus := data.get("gpus"), list) and len(gpus) <= MOST_GPUS:
            data["gpus"] = [_with_vendor(_tidy(gpu, Gpu, _GPU_RULES, name)) for gpu in gpus]
    try:
        return convert_stored(data, Machine, name)
    except BadInput as error:
        raise _with_example(error, name) from None


def _with_vendor(gpu: Any) -> Any:
    """A device id alone does not say whose it is, and a typed file seldom gives `vendor`."""
    if isinstance(gpu, dict) and not gpu.keys() & {"vendor", "compute_capability"}:
        for vendor, names in (("amd", r"(amd|ati|radeon)\b"), ("intel", r"intel\b")):
            if re.match(names, str(gpu.get("name")), re.IGNORECASE):
                return gpu | {"vendor": vendor}
    return gpu


def _with_example(error: BadInput, name: str) -> BadInput:
    """An example says more than the pattern that the value failed."""
    failed = re.search(
        r"matching regex .* at `(.*?(\w+))`", str(error.message.params.get("reason"))
    )
    if failed and (example := _EXAMPLES.get(failed[2])):
        return BadInput(msg("detect.bad-form", path=name, field=failed[1], example=example))
    return error


def _once_each(pairs: list[tuple[str, Any]], name: str) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if (first := fields.setdefault(key, value)) is not value and first != value:
            raise BadInput(msg("detect.field-twice", path=name, field=key[:40]))
    return fields


def _tidy(fields: Any, kind: type[msgspec.Struct], rules: dict[str, Rule], name: str) -> Any:
    if not isinstance(fields, dict):
        return fields
    pairs = [(re.sub("[ -]", "_", key.strip().lower()), value) for key, value in fields.items()]
    tidy, known = _once_each(pairs, name), set(kind.__struct_fields__)
    for key in [key for key in tidy if key not in known][:_KEYS_COMPARED]:
        _refuse_near_miss(key[:40], (known & _DECISIVE) - tidy.keys(), name)
    for key, rule in rules.items():
        if type(tidy.get(key)) in (str, int):
            tidy[key] = rule(str(tidy[key]).strip())
    return tidy


def _refuse_near_miss(key: str, missing: set[str], name: str) -> None:
    from difflib import get_close_matches

    if meant := get_close_matches(key, missing, n=1, cutoff=0.55):
        raise BadInput(msg("detect.misspelt-field", path=name, field=key, meant=meant[0]))


def _number(value: str) -> str | None:
    return None if value.lower() in ("", "none", "null") else value


def _label(value: str) -> str | None:
    """A name copied from a terminal or a page, on one line and with no control codes."""
    words = re.sub(r"\x1b\[[0-9;]{0,20}m|[\x00-\x08\x0e-\x1f\x7f-\x9f]", "", value[:200]).split()
    return " ".join(words) or None


def _system(value: str) -> str:
    return _SYSTEMS.get(value.lower(), value.lower())


def _pci_id(value: str) -> str | None:
    """Also as lspci and nvidia-smi write it, with NVIDIA's own id before or after."""
    whole = re.fullmatch(r"(?:0x|10de:)?([0-9a-f]{4})(?:10de)?", value.lower())
    return whole[1] if whole else _number(value)


_OS_RULES: dict[str, Rule] = {
    "name": _system,
    "arch": normal_arch,
    "glibc": _number,
    "version": _number,
    "distro": str.lower,
    "title": _label,
}
_GPU_RULES: dict[str, Rule] = {
    "name": _label,
    "vendor": str.lower,
    "pci_id": _pci_id,
    "compute_capability": _number,
}
