"""Opens the window. Whatever the first page does not need is imported after it is painted."""

import signal
import sys
from pathlib import Path

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from wizard.gui import theme
from wizard.gui.window import Window
from wizard.locations import resource


def run_window(*, course: Path | None, resume: bool) -> int:
    # Qt's loop would keep Python from noticing Ctrl+C. A run that is killed can be continued.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    application = new_application()
    window = open_window(application, course=course, resume=resume)
    sys.excepthook = lambda _kind, error, _traceback: window.show_error(error)
    return application.exec()


def new_application() -> QApplication:
    # setStyle would do the same, after PySide had spent 20 ms on wrapping QStyle.
    return QApplication(["gpu-wizard", "-style", "fusion"])


def open_window(
    application: QApplication, *, course: Path | None = None, resume: bool = False
) -> Window:
    # The window waits this long for a busy worker at each call into Python. Every line that the
    # worker logs restarts the wait, so it must be shorter than a line takes.
    sys.setswitchinterval(0.00005)
    application.setWindowIcon(QIcon(str(resource("icons", "wizard.png"))))
    theme.follow_system(application)
    window = Window(course=course, resume=resume)
    window.show()
    return window
