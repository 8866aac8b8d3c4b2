"""gpu-wizard doctor"""

import argparse
import threading

from wizard import events
from wizard.advice.request import parse_pins
from wizard.cli.console import console
from wizard.cli.findings import print_findings
from wizard.cli.output import exit_code, print_json
from wizard.cli.terminal import Terminal
from wizard.locations import typed_path
from wizard.machine.machine_file import machine_for
from wizard.messages import Message, as_public, render, text
from wizard.repair.run import doctor_run
from wizard.runner.record import RunRecord
from wizard.system.redact import in_strings, without_credentials


class _Noting(Terminal):
    """Keeps what the doctor says along the way, for the JSON."""

    def __init__(self, *, assume_yes: bool) -> None:
        super().__init__(assume_yes=assume_yes)
        self.notes: list[dict[str, object]] = []

    def show(self, event: events.Event) -> None:
        if isinstance(event, events.Logged) and isinstance(event.line, Message):
            name = event.line.id.partition(".")[2].removeprefix("note-")
            self.notes.append({"id": name, "text": event.line})
        super().show(event)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--python", type=typed_path, required=True, metavar="PATH", help=text("doctor.help-python")
    )
    parser.add_argument(
        "--machine", type=typed_path, metavar="FILE", help=text("doctor.help-machine")
    )
    parser.add_argument("--fix", action="store_true", help=text("doctor.help-fix"))
    parser.add_argument(
        "--keep", action="append", default=[], metavar="NAME==VERSION", help=text("cli.help-keep")
    )
    parser.add_argument("--yes", "-y", action="store_true", help=text("doctor.help-yes"))


def run(args: argparse.Namespace) -> int:
    keep = parse_pins(args.keep)
    machine = machine_for(args.machine) if args.machine else None
    cancel, terminal = threading.Event(), _Noting(assume_yes=args.yes)
    with terminal:
        record = doctor_run(args.python, terminal, cancel, fix=args.fix, machine=machine, keep=keep)
    if args.json:
        public = {key: getattr(record, key) for key in ("outcome", "findings", "checks", "problem")}
        public |= {"notes": terminal.notes, "changed": [each.path for each in record.changes]}
        print_json(in_strings(as_public(public), without_credentials))
    else:
        _print(record)
    return exit_code(record.outcome)


def _print(record: RunRecord) -> None:
    out, problem = console(), record.problem
    if findings := record.findings or (problem.findings if problem else ()):
        out.print()
        print_findings(findings)
    out.print()
    well = text("doctor.repaired" if record.changes else "doctor.healthy")
    closing = without_credentials(render(problem.message)) if problem else well
    out.print(closing, style="bold" if problem else "bold green", soft_wrap=True)
    if record.changes:
        out.print(text("doctor.undo-hint"), style="dim")
