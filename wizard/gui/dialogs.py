"""Questions and errors in a small window of their own. None of them blocks the event loop."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QVBoxLayout, QWidget

from wizard.errors import as_wizard_error
from wizard.gui.parts import copy_button, notice
from wizard.gui.widgets import STRETCH, Words, button, label, row
from wizard.messages import render, text
from wizard.system.redact import Redactor, without_credentials


class Dialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(parent.window().windowTitle())
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

    def present(self, parts: list[QWidget], buttons: list[QWidget]) -> None:
        layout = QVBoxLayout(self)
        layout.setContentsMargins(24, 22, 24, 18)
        layout.setSpacing(14)
        for part in (*parts, row(STRETCH, *buttons)):
            layout.addWidget(part)
        self.setMinimumWidth(480)
        self.resize(480, layout.totalHeightForWidth(480))
        self.open()


def ask(
    parent: QWidget, parts: list[QWidget], action: Words, agreed: Callable[[], object]
) -> Dialog:
    """Enter presses the action only where there is something to type; else it declines."""
    dialog = Dialog(parent)
    no, yes = button(text("gui.not-now"), dialog.reject), button(action, dialog.accept, "primary")
    dialog.accepted.connect(agreed)
    dialog.present(parts, [no, yes])
    yes.setDefault(True)
    return dialog


def confirm(
    parent: QWidget, question: Words, action: Words, agreed: Callable[[], object]
) -> Dialog:
    return ask(parent, [label(question)], action, agreed)


def tell(parent: QWidget, words: Words) -> None:
    dialog = Dialog(parent)
    dialog.present([notice("ok", words)], [button(text("gui.close"), dialog.accept, "primary")])


def show_error(parent: QWidget, error: Exception) -> None:
    failure = as_wizard_error(error)
    message = without_credentials(render(failure.message))
    dialog = Dialog(parent)
    close = button(text("gui.close"), dialog.accept, "primary")
    dialog.present([notice("problem", message)], [copy_details(message, failure.details), close])
    close.setFocus()


def copy_details(*pieces: str) -> QWidget:
    """These get pasted into forums, so they lose what a report would lose."""
    return copy_button(text("gui.copy-details"), Redactor()("\n\n".join(filter(None, pieces))))


def file_to_open(parent: QWidget, title: str, kinds: str = "") -> Path | None:
    chosen, _ = QFileDialog.getOpenFileName(parent, title, str(_documents()), kinds)
    return Path(chosen) if chosen else None


def folder_to_use(parent: QWidget, title: str) -> Path | None:
    chosen = QFileDialog.getExistingDirectory(parent, title, str(Path.home()))
    return Path(chosen) if chosen else None


def file_to_save(parent: QWidget, title: str, name: str, kinds: dict[str, str]) -> Path | None:
    """`kinds` maps a suffix to its name. A name typed without one gets that of the chosen kind."""
    suffixes = {f"{kind} (*{suffix})": suffix for suffix, kind in kinds.items()}
    chosen, kind = QFileDialog.getSaveFileName(
        parent, title, str(_documents() / name), ";;".join(suffixes)
    )
    if not chosen:
        return None
    path = Path(chosen)
    if path.suffix.lower() in kinds:
        return path
    completed = path.with_name(path.name + suffixes.get(kind, next(iter(kinds))))
    # The picker asked before replacing `path`, but knew nothing of this name.
    return file_to_save(parent, title, str(completed), kinds) if completed.exists() else completed


def _documents() -> Path:
    folder = Path(
        QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    )
    return folder if folder.is_dir() else Path.home()
