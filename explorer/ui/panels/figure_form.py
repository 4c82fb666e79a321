"""The choices for a figure: its format, size, type and colours. They are remembered between runs."""

from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QAbstractSpinBox, QCheckBox, QDoubleSpinBox, QFormLayout, QWidget

from explorer.errors import ExplorerError
from explorer.export.figure_files import DPI
from explorer.export.figures import PAPER_FONT_SIZE, Figure
from explorer.models import Option
from explorer.scene.size import POINTS, WIDTHS, Size
from explorer.ui import preferences
from explorer.ui.widgets import Choice, option_editor, show_value, tooltip

FORMATS = {
    ".pdf": "PDF",
    ".svg": "SVG",
    ".tex": "TikZ",
    ".png": "PNG",
    ".gif": "GIF of the layers",
    ".html": "Web page",
}
_THEMES = {"light": "Light", "dark": "Dark", "grey": "Greyscale-safe"}
_WIDTH_NAMES = {"column": "One column", "text": "Text width", "page": "Two columns"}
_CHOICES = (
    Option("suffix", "Format", ".pdf", "In vector formats, text stays text.", tuple(FORMATS)),
    Option("width", "Width", WIDTHS["text"], "The width in print.", least=2, most=200),
    Option("height", "Height", 0.0, "At 0, the content decides.", least=0, most=200),
    Option("font_size", "Font size", PAPER_FONT_SIZE, "That of sentences; labels are smaller.", least=3, most=72),
    Option("dpi", "Resolution", DPI, "For pixels, and for edges too many to stay vectors.", least=36, most=1200),
    Option("theme", "Colours", "light", "Greyscale-safe tells classes apart by shape and shade.", tuple(_THEMES)),
    Option("legend", "Legend and sentences", True, "Leave them out where a caption will say it."),
)
#: The choices that make a figure fill a 16:9 slide, with type that reads from the back of the room.
_SLIDE = {"width": 33.9, "height": 19.1, "font_size": 20.0}
_UNITS = {"width": " cm", "height": " cm", "font_size": " pt", "dpi": " dpi"}


def remembered_choices() -> dict[str, Any]:
    saved = preferences.recall("figure", dict[str, Any]())
    try:
        return {option.name: option.checked(saved.get(option.name, option.default)) for option in _CHOICES}
    except ExplorerError:
        return {option.name: option.default for option in _CHOICES}


def figure_of(choices: Mapping[str, Any]) -> Figure:
    height = max(choices["height"], 1.0) * POINTS["cm"] if choices["height"] else None
    size = Size(choices["width"] * POINTS["cm"], height, physical=True)
    return Figure(size=size, font_size=choices["font_size"], theme=choices["theme"], legend=choices["legend"])


class FigureForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.choices = remembered_choices()
        self.editors = {option.name: self._editor(option) for option in _CHOICES}
        self.usual_widths = Choice(self._pick_size, "The widths that papers use, and a slide.")
        self.rows = QFormLayout(self)
        self.rows.setContentsMargins(0, 0, 0, 0)
        for option in _CHOICES:
            if option.name == "width":
                self.rows.addRow("Size", self.usual_widths)
            editor = self.editors[option.name]
            self.rows.addRow("" if isinstance(editor, QCheckBox) else option.label, editor)
        self._show()

    def _editor(self, option: Option) -> QWidget:
        def changed(value: object) -> None:
            self._set(option.name, value)

        editor = Choice(changed) if option.choices else option_editor(option, changed)
        editor.setToolTip(tooltip(option.help))
        if isinstance(editor, QDoubleSpinBox):
            editor.setDecimals(1)
            editor.setSingleStep(0.5)
        if isinstance(editor, QAbstractSpinBox):
            editor.setProperty("suffix", _UNITS[option.name])
            editor.setSpecialValueText("Fit the content" if option.name == "height" else "")
        return editor

    @property
    def _is_slide(self) -> bool:
        return all(self.choices[name] == value for name, value in _SLIDE.items())

    def _pick_size(self, width: float) -> None:
        if width == _SLIDE["width"]:
            self.choices.update(_SLIDE)
        elif self._is_slide:
            self.choices.update(height=0.0, font_size=PAPER_FONT_SIZE)
        self._set("width", width)

    def _set(self, name: str, value: object) -> None:
        self.choices[name] = value
        self._show()
        self.changed.emit()

    def _show(self) -> None:
        for name, editor in self.editors.items():
            if isinstance(editor, Choice):
                editor.offer((FORMATS if name == "suffix" else _THEMES).items(), self.choices[name])
            else:
                show_value(editor, self.choices[name])
        usual = {width: f"{_WIDTH_NAMES[name]}, {width:g} cm" for name, width in WIDTHS.items()}
        usual[_SLIDE["width"]] = "Slide, 16:9"
        usual.setdefault(self.choices["width"], "Your own")
        self.usual_widths.offer(usual.items(), self.choices["width"])

    def remember(self) -> None:
        preferences.remember(figure=self.choices)
