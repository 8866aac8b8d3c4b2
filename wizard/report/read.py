"""Reads a report back from its JSON, or from the copy inside its HTML page."""

from wizard.errors import BadInput
from wizard.machine.machine_file import REPORT_DATA
from wizard.messages import msg
from wizard.report.model import Report
from wizard.system.files import convert_stored, parse_json


def read_report(text: str, name: str) -> Report:
    """`name` is the file's, for messages."""
    source = text.removeprefix("\ufeff").lstrip()
    if embedded := None if source.startswith("{") else REPORT_DATA.search(source):
        source = embedded[1]
    elif not source.startswith("{"):
        raise BadInput(msg("report.not-a-report", path=name))
    data = parse_json(source, name)
    if not isinstance(data, dict) or ("machine" not in data and data.get("format", 1) == 1):
        raise BadInput(msg("report.not-a-report", path=name))
    return convert_stored(data, Report, name)
