"""Saving a report from any page, and opening an environment's terminal."""

import os
import shutil
import sys
from pathlib import Path

from PySide6.QtCore import QProcess
from PySide6.QtWidgets import QLineEdit

from wizard.errors import WizardError
from wizard.gui import dialogs
from wizard.gui.view import Action, View
from wizard.gui.widgets import label
from wizard.messages import msg, text
from wizard.system.launcher import TERMINALS


def export_action(view: View, *, survey: bool = False) -> Action:
    """Of the run that the window last showed, or with `survey` of this computer alone."""

    def ask_name() -> None:
        name = QLineEdit(view.session.student, maxLength=100)
        name.setAccessibleName(text("gui.export-name"))
        parts = [label(text("gui.export-about"), "muted"), label(text("gui.export-name")), name]
        dialogs.ask(view, parts, text("gui.save"), lambda: save(name.text()))

    def save(student: str) -> None:
        view.session.student = student
        kinds = {".html": "HTML", ".md": "Markdown", ".json": "JSON"}
        if path := dialogs.file_to_save(view, text("gui.export"), "gpu-report.html", kinds):
            run = view.session.record.folder if view.session.record else None
            view.work(lambda: _export(path, run, student, survey), lambda _: tell_saved(view, path))

    return Action(text("gui.export"), ask_name)


def _export(path: Path, run: Path | None, student: str, survey: bool) -> None:
    from wizard.report.export import export_report

    export_report(path, run=run, student=student, survey=survey)


def tell_saved(view: View, path: Path) -> None:
    dialogs.tell(view, text("gui.saved", path=str(path)))


def open_launcher(launcher: str) -> None:
    """Detached, so that the terminal outlives the wizard."""
    if sys.platform == "win32":
        os.startfile(launcher)
        return
    if not any(map(shutil.which, TERMINALS)):
        raise WizardError(msg("gui.no-terminal", path=launcher))
    process = QProcess()
    process.setProgram(launcher)
    process.setWorkingDirectory(str(Path.home()))
    # The launcher opens a terminal of its own when it is not in one.
    process.setStandardInputFile(QProcess.nullDevice())
    if not process.startDetached():
        raise WizardError(msg("gui.launcher-failed", path=launcher))
