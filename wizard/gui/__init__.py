"""The window: a thin front end over the runner."""

import builtins

import PySide6.QtCore  # noqa: F401

# For its `__feature__` switches, which are not used here, PySide hooks every import and reads the
# module's source. That makes imports half as slow again.
vars(builtins)["__import__"] = vars(builtins)["__orig_import__"]
