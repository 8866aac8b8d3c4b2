"""The light and the dark look. Colours are named here, and used by the style sheet."""

from functools import cache
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from wizard.language import current_language
from wizard.locations import resource, shipped_table

# Name -> light, dark.
COLOURS = {
    "page": ("#fbfbfd", "#17181d"),
    "rail": ("#f0f1f7", "#111216"),
    "card": ("#ffffff", "#202229"),
    "well": ("#f3f4f8", "#131418"),
    "line": ("#dddfe8", "#343743"),
    "outline": ("#878c9f", "#757b90"),
    "text": ("#1b1d27", "#eceef5"),
    "muted": ("#585d70", "#a6abbd"),
    "accent": ("#464dd0", "#9aa2ff"),
    "accent_hover": ("#373db5", "#b3b9ff"),
    "on_accent": ("#ffffff", "#12142b"),
    "tint": ("#eff0fe", "#272a45"),
    "good": ("#17794a", "#5fd39a"),
    "caution": ("#96590a", "#f2b95c"),
    "bad": ("#c0302f", "#ff8d88"),
}
_ROLES = {
    "Window": "page",
    "WindowText": "text",
    "Base": "card",
    "AlternateBase": "well",
    "Text": "text",
    "Button": "card",
    "ButtonText": "text",
    "PlaceholderText": "muted",
    "Highlight": "accent",
    "Accent": "accent",
    "HighlightedText": "on_accent",
    "Light": "page",
    "Mid": "line",
    "Dark": "line",
}
# Type sizes follow the system's font, so that a larger one there is larger here.
_SCALES = {"title_size": 1.75, "heading_size": 1.12, "small_size": 0.92, "body_size": 1.0}
_SMALLEST_BODY = 10.0
_CODE_FONTS = ["Consolas", "DejaVu Sans Mono", "Noto Sans Mono", "Liberation Mono"]
_current = {name: light for name, (light, _) in COLOURS.items()}


def colour(name: str) -> QColor:
    return QColor(_current[name])


@cache
def follow_system(application: QApplication) -> None:
    hints = application.styleHints()
    hints.colorSchemeChanged.connect(
        lambda scheme: apply(application, dark=scheme == Qt.ColorScheme.Dark)
    )
    apply(application, dark=hints.colorScheme() == Qt.ColorScheme.Dark)


def apply(application: QApplication, *, dark: bool) -> None:
    _current.update({name: pair[dark] for name, pair in COLOURS.items()})
    palette = QPalette(colour("card"), colour("page"))
    for role, name in _ROLES.items():
        palette.setColor(QPalette.ColorRole[role], colour(name))
    application.setPalette(palette)
    restyle(application)


def restyle(application: QApplication) -> None:
    """In the current colours, and the current language's fonts."""
    fonts = shipped_table(resource("styles", "fonts.toml"))
    families = {
        name: ", ".join(f'"{each}"' for each in (*first, *fonts.get(current_language(), ())))
        for name, first in (
            ("body_fonts", [application.font().family()]),
            ("code_fonts", _CODE_FONTS),
        )
    }
    body = max(application.font().pointSizeF(), _SMALLEST_BODY)
    sizes = {name: f"{body * scale:.1f}pt" for name, scale in _SCALES.items()}
    sheet = Template(resource("styles", "window.qss").read_text(encoding="utf-8"))
    application.setStyleSheet(sheet.substitute(_current | sizes | families, icons=_icons_folder()))


def _icons_folder() -> str:
    return resource("icons").as_posix().replace('"', '\\"')
