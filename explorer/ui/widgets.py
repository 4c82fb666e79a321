"""Small widgets that many panels use. A user's text never reaches Qt as markup."""

import html
import textwrap
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFrame,
    QHBoxLayout,
    QInputDialog,
    QLabel,
    QLayout,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from explorer.models import Option

_Widget = TypeVar("_Widget", bound=QWidget)


def configured(widget: _Widget, **properties: object) -> _Widget:
    """Sets Qt properties by name. The constructors take them too, but their type stubs omit the inherited ones."""
    for name, value in properties.items():
        if not widget.setProperty(name, value):
            raise AttributeError(f"{type(widget).__name__} has no property {name} that takes {value!r}")
    return widget


def label(text: str = "", role: str = "", wrap: bool = True) -> QLabel:
    """Plain text. The roles are "heading", "muted", "good" and "bad"."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


class ElidedLabel(QLabel):
    """One muted line that gives way to its neighbours. Its tooltip has the whole text."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._whole = ""
        self.setProperty("role", "muted")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def set_text(self, text: str) -> None:
        self._whole = text
        self.setToolTip(tooltip(text))
        self.setText(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, self.width()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.set_text(self._whole)


def set_role(widget: QWidget, role: str) -> None:
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().polish(widget)


def tooltip(text: str) -> str:
    return f"<p>{html.escape(text)}</p>".replace("\n", "<br>") if text else ""


def caption(text: str) -> str:
    """For buttons, tabs and menus, where & would mark a key."""
    return text.replace("&", "&&")


def button(text: str, clicked: Callable[[], object], tip: str = "", primary: bool = False) -> QPushButton:
    widget = QPushButton(caption(text))
    widget.setToolTip(tooltip(tip))
    widget.setProperty("role", "primary" if primary else "")
    widget.clicked.connect(lambda: clicked())
    return widget


def _filled(layout: QBoxLayout, parts: Iterable[QWidget | QLayout | None], margin: int) -> None:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(6)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)


def row(*parts: QWidget | QLayout | None, margin: int = 0) -> QHBoxLayout:
    """None stands for spare room."""
    _filled(layout := QHBoxLayout(), parts, margin)
    return layout


def column(*parts: QWidget | QLayout | None, margin: int = 0) -> QVBoxLayout:
    _filled(layout := QVBoxLayout(), parts, margin)
    return layout


def holder(layout: QLayout) -> QWidget:
    (widget := QWidget()).setLayout(layout)
    return widget


def scrolling(widget: QWidget) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(widget)
    return area


class Choice(QComboBox):
    """A combo box over (value, label) pairs that reports only the user's own picks."""

    def __init__(self, picked: Callable[[Any], object], tip: str = "", characters: int = 8) -> None:
        super().__init__()
        self._values: list[Any] = []
        self.setToolTip(tooltip(tip))
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setMinimumContentsLength(characters)
        self.setMaxVisibleItems(30)
        self.activated.connect(lambda index: picked(self._values[index]))

    def offer(self, choices: Iterable[tuple[Any, str]], current: Any) -> None:
        pairs = list(choices)
        self._values, titles = [value for value, _ in pairs], [title for _, title in pairs]
        if titles != [self.itemText(index) for index in range(self.count())]:
            self.clear()
            self.addItems(titles)
            self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 36, 500))
        self.setCurrentIndex(self._values.index(current) if current in self._values else -1)

    @property
    def value(self) -> Any:
        return self._values[self.currentIndex()] if self.currentIndex() >= 0 else None


def spin_box(least: int, most: int, changed: Callable[[int], object], tip: str = "") -> QSpinBox:
    widget = configured(QSpinBox(minimum=least, maximum=most), keyboardTracking=False)
    widget.setToolTip(tooltip(tip))
    widget.valueChanged.connect(changed)
    return widget


def option_editor(option: Option, changed: Callable[[Any], object]) -> QWidget:
    """The editor that an option's type asks for. `show_value` sets it."""
    editor: QWidget
    if option.choices:
        editor = Choice(changed, characters=min(max(map(len, option.choices)), 10))
        editor.offer(zip(option.choices, option.choices, strict=True), option.default)
    elif isinstance(option.default, bool):
        editor = QCheckBox(caption(option.label))
        editor.clicked.connect(changed)
    elif isinstance(option.default, int):
        editor = spin_box(int(option.least), int(min(option.most, 2**31 - 1)), changed)
    elif isinstance(option.default, float):
        editor = QDoubleSpinBox(decimals=4, minimum=option.least, maximum=option.most)
        editor.setKeyboardTracking(False)
        editor.setSingleStep(abs(option.default) or 0.5)
        editor.valueChanged.connect(changed)
    else:
        editor = line = QLineEdit()
        line.editingFinished.connect(lambda: changed(line.text()))
    editor.setToolTip(tooltip(option.help))
    editor.setAccessibleName(option.label)
    editor.setMinimumWidth(min(editor.sizeHint().width(), 64))
    show_value(editor, option.default)
    return editor


def show_value(editor: QWidget, value: Any) -> None:
    """Set an editor without reporting a change. A value of the wrong type, as a damaged file may hold, is left out."""
    with QSignalBlocker(editor):
        if isinstance(editor, QComboBox):
            editor.setCurrentIndex(editor.findText(str(value)))
        elif isinstance(editor, QCheckBox):
            editor.setChecked(bool(value))
        elif isinstance(editor, QLineEdit):
            editor.setText(str(value))
        elif isinstance(editor, QSpinBox | QDoubleSpinBox) and isinstance(value, int | float) and abs(value) < 2**31:
            editor.setValue(value)  # type: ignore[arg-type]


class WrappingButton(QPushButton):
    """A primary button for a sentence: it breaks its text into lines, and hides without any."""

    def __init__(self, clicked: Callable[[], object], tip: str = "") -> None:
        super().__init__()
        self.sentence = ""
        self.setProperty("role", "primary")
        self.setToolTip(tooltip(tip))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.clicked.connect(lambda: clicked())

    def set_text(self, text: str) -> None:
        self.sentence = text
        self._wrap()
        self.setVisible(bool(text))

    def _wrap(self) -> None:
        characters = max(12, int((self.width() - 24) / (1.05 * self.fontMetrics().averageCharWidth())))
        self.setText(caption(textwrap.fill(self.sentence, characters)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._wrap()


def ask_text(parent: QWidget, title: str, prompt: str, text: str = "", offered: Sequence[str] = ()) -> str | None:
    dialog = configured(QInputDialog(parent), windowTitle=title)
    dialog.setLabelText(prompt)
    if offered:
        dialog.setComboBoxItems(list(offered))
        dialog.setComboBoxEditable(True)
    dialog.setTextValue(text)
    answer = dialog.textValue().strip() if dialog.exec() else None
    dialog.deleteLater()
    return answer
