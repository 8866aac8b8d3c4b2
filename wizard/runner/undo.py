"""Puts back what the last run changed."""

import contextlib
import itertools
import threading
from datetime import datetime
from pathlib import Path

from wizard import events
from wizard.errors import Cancelled, Waiting
from wizard.messages import msg, render
from wizard.runner.attempt import attempt
from wizard.runner.journal import Journal, only_wizard, read_run, run_folders
from wizard.runner.record import RunRecord
from wizard.runner.revert import describe, discard_backup, require_untouched, revert
from wizard.runner.wsl import undo_in_wsl
from wizard.system.changes import Change, ChangedInWsl, MadeEnvironment


def undo_last(frontend: events.Frontend, cancel: threading.Event) -> RunRecord:
    """Takes the newest run that still has changes. With none, the record has no `command`."""
    with only_wizard():
        if (folder := _last_with_changes()) is None:
            frontend.show(events.Logged(msg("undo.nothing")))
            return RunRecord(outcome="done")
        with Journal(frontend.show) as journal:
            return attempt(journal, "undo", lambda: undo_run(folder, journal, frontend, cancel))


def _last_with_changes() -> Path | None:
    """A journal that cannot be read may be that run, so an older one never takes its place."""
    return next((folder for folder in run_folders() if read_run(folder).changes), None)


def undo_run(
    folder: Path, journal: Journal, frontend: events.Frontend, cancel: threading.Event
) -> None:
    """Asks, then puts back the changes of the run in `folder`, as a part of the journal's run."""
    with Journal(lambda event: None, folder) as earlier:
        _undo(earlier, journal, frontend, cancel)


def _was_repaired_since(install: Path) -> bool:
    """Whoever undoes a repair that changed nothing, or undoes twice, may not mean the install."""
    later = itertools.takewhile(lambda each: each != install, run_folders())
    return any(read_run(folder).command == "doctor" for folder in later)


def _undo(
    earlier: Journal, journal: Journal, frontend: events.Frontend, cancel: threading.Event
) -> None:
    record, changes = earlier.record, list(earlier.record.changes)
    require_untouched(changes)
    lines = dict.fromkeys(render(describe(each)) for each in _worth_showing(changes)[::-1])
    question = msg("undo.question", command=record.command, time=_local(record.time))
    deletes = any(isinstance(each, MadeEnvironment | ChangedInWsl) for each in changes)
    unmeant = deletes and _was_repaired_since(earlier.folder)
    asked = events.Question(question, msg("undo.action"), "\n".join(lines), needs_person=unmeant)
    if not frontend.confirm(asked):
        raise Waiting(msg("undo.declined"))
    # The user may have taken their time over the answer.
    require_untouched(changes)
    for distro in {each.distro for each in changes if isinstance(each, ChangedInWsl)}:
        undo_in_wsl(distro, journal, frontend, cancel)
    for change in reversed(changes):
        if cancel.is_set():
            raise Cancelled
        revert(change, lambda line: journal.emit(events.Logged(line)))
        earlier.emit(events.Undone(change))
        journal.emit(events.Undone(change))
        discard_backup(change)
    taken = {step.id for step in record.steps if step.state in ("done", "waiting-restart")}
    for step in record.plan.steps if record.plan else ():
        if step.id in taken and not step.reversible:
            journal.emit(events.Logged(msg("undo.stays", title=step.title)))


def _local(time: str) -> str:
    """A damaged journal may have no time that can be read."""
    with contextlib.suppress(ValueError, OverflowError):
        return f"{datetime.fromisoformat(time).astimezone():%Y-%m-%d %H:%M}"
    return time


def _worth_showing(changes: list[Change]) -> list[Change]:
    """Deleting a whole environment says all about the files inside it."""
    whole = [Path(each.path) for each in changes if isinstance(each, MadeEnvironment)]
    return [each for each in changes if not set(Path(each.path).parents).intersection(whole)]
