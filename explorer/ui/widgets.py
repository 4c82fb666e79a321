"""Small widgets that many panels use. A user's text never reaches Qt as markup."""

import html
from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QSignalBlocker, QSize, Qt
from PySide6.QtGui import QAction, QHelpEvent, QKeyEvent, QResizeEvent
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
    QStyledItemDelegate,
    QToolButton,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

from explorer.models import Option
from explorer.scene.terms import terms_in
from explorer.ui.flow import Flow
from explorer.ui.theme import GAP, MARGIN, type_sizes

_Widget = TypeVar("_Widget", bound=QWidget)
_BUTTON_PADDING = 28
#: Wide enough for the dialog's title, and for a long name.
_PROMPT_WIDTH = 380


def configured(widget: _Widget, **properties: object) -> _Widget:
    """Sets Qt properties by name. The constructors take them too, but their type stubs omit the inherited ones."""
    for name, value in properties.items():
        if not widget.setProperty(name, value):
            raise AttributeError(f"{type(widget).__name__} has no property {name} that takes {value!r}")
    return widget


class Label(QLabel):
    """Under the pointer it explains the terms in its text, unless it has a tooltip of its own."""

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip and isinstance(event, QHelpEvent) and not self.toolTip():
            meanings = [meaning for _, meaning in terms_in(self.text())]
            if meanings:
                QToolTip.showText(event.globalPos(), "".join(map(tooltip, meanings)), self)
                return True
        return super().event(event)


def label(text: str = "", role: str = "", wrap: bool = True) -> QLabel:
    """Plain text. `theme.style_sheet` lists the roles."""
    widget = Label(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setProperty("role", role)
    return widget


class ElidedLabel(QLabel):
    """One line for a name of any length, which gives way to its neighbours. Its tooltip has the whole text."""

    def __init__(self, role: str = "muted") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self._whole = ""
        self.setProperty("role", role)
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


def scale_type(widget: QWidget, zoom: float) -> None:
    """Of the widget and all in it. With 1 it is the window's again."""
    sizes = "" if zoom == 1 else type_sizes(zoom)
    if sizes != widget.styleSheet():
        widget.setStyleSheet(sizes)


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


class EnterButton(QPushButton):
    """Enter presses it while it has the focus. Qt's own buttons do that only in a dialog."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)


def action_button(action: QAction, role: str = "") -> QToolButton:
    widget = QToolButton()
    widget.setDefaultAction(action)
    widget.setIconSize(QSize(20, 20))
    widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    widget.setProperty("role", role)
    return widget


def close_button(clicked: Callable[[], object], tip: str) -> QToolButton:
    widget = configured(QToolButton(), text="×", toolTip=tip, accessibleName=tip)
    widget.clicked.connect(lambda: clicked())
    return widget


def _fill(layout: QBoxLayout, parts: Iterable[QWidget | QLayout | None], margin: int, gap: int) -> None:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(gap)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)


def row(*parts: QWidget | QLayout | None, margin: int = 0, gap: int = GAP) -> QHBoxLayout:
    """None stands for spare room."""
    layout = QHBoxLayout()
    _fill(layout, parts, margin, gap)
    return layout


def column(*parts: QWidget | QLayout | None, margin: int = 0, gap: int = GAP) -> QVBoxLayout:
    layout = QVBoxLayout()
    _fill(layout, parts, margin, gap)
    return layout


def holder(layout: QLayout) -> QWidget:
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def card(layout: QLayout, role: str = "card") -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setLayout(layout)
    return frame


def empty_out(layout: QLayout) -> None:
    """Delete the layout's widgets, though not at once: one of them may still be inside its own signal."""
    while (item := layout.takeAt(0)) is not None:
        widget = item.widget()
        if widget is not None:
            widget.hide()
            widget.deleteLater()


class Field(QWidget):
    """An editor under its title, as one cell of `fields`. A check box is its own title."""

    def __init__(self, title: str, editor: QWidget, grows: bool = False) -> None:
        """One that `grows` gives its editor whatever height it gets."""
        super().__init__()
        editor.setAccessibleName(title)
        if isinstance(editor, QCheckBox | QPushButton):
            self.setLayout(column(None, editor, gap=0))
            return
        heading = label(title, "small", wrap=False)
        heading.setToolTip(editor.toolTip())
        if grows:
            editor.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
            layout = column(heading, editor, gap=2)
            layout.setStretchFactor(editor, 1)
            self.setLayout(layout)
            return
        if not isinstance(editor, QComboBox):  # a number's box would ask for the room of its largest value
            editor.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setLayout(column(heading, editor, None, gap=2))


def fields(*cells: QWidget) -> Flow:
    return Flow(*cells, cell_width=100)


class ScrollArea(QScrollArea):
    """It asks for the height of its content, and scrolls only where it gets less."""

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        content = self.widget()
        if content is None:
            return 0
        if not content.hasHeightForWidth():
            return content.sizeHint().height()
        return content.heightForWidth(width)

    def minimumSizeHint(self) -> QSize:
        return QSize(40, 20)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            # Left to Qt, a bar that once showed would wrap the text, and so keep itself needed.
            fits = self.heightForWidth(self.width()) <= self.height()
            policies = Qt.ScrollBarPolicy
            self.setVerticalScrollBarPolicy(policies.ScrollBarAlwaysOff if fits else policies.ScrollBarAsNeeded)
        return super().event(event)


def scrolling(widget: QWidget) -> ScrollArea:
    area = ScrollArea(widgetResizable=True)
    area.setFrameShape(QFrame.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(widget)
    widget.setAutoFillBackground(False)
    return area


def form_layout(*parts: QWidget | QLayout) -> QVBoxLayout:
    """For a panel that stands above the verdict: its parts from the top down, scrolling where room is short."""
    return column(card(column(scrolling(holder(column(*parts, None, margin=MARGIN)))), "bar"))


class Choice(QComboBox):
    """A combo box over (value, label) pairs that reports only the user's own picks."""

    def __init__(self, picked: Callable[[Any], object], tip: str = "", characters: int | None = 8) -> None:
        """Without `characters`, it is as wide as its longest entry."""
        super().__init__()
        self._values: list[Any] = []
        self.setToolTip(tooltip(tip))
        self.setItemDelegate(QStyledItemDelegate(self))  # the usual one ignores the style sheet
        if characters is None:
            self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        else:
            self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            self.setMinimumContentsLength(characters)
        self.setMaxVisibleItems(30)
        self.activated.connect(lambda index: picked(self._values[index]))

    def offer(self, choices: Iterable[tuple[Any, str]], current: Any) -> None:
        pairs = list(choices)
        self._values = [value for value, _ in pairs]
        titles = [title for _, title in pairs]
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
        editor = Choice(changed, characters=None)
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


def broken_into_lines(text: str, widget: QWidget, width: int) -> str:
    """For a button, which does not wrap its text."""
    lines: list[str] = []
    for word in text.split():
        if lines and widget.fontMetrics().horizontalAdvance(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return caption("\n".join(lines))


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
        self.setText(broken_into_lines(self.sentence, self, max(self.width() - _BUTTON_PADDING, 80)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._wrap()


def ask_text(parent: QWidget, title: str, prompt: str, text: str = "", offered: Sequence[str] = ()) -> str | None:
    dialog = configured(QInputDialog(parent), windowTitle=title)
    dialog.setLabelText(prompt)
    if offered:
        dialog.setComboBoxItems(list(offered))
        dialog.setComboBoxEditable(True)
    dialog.setTextValue(text)
    dialog.resize(_PROMPT_WIDTH, dialog.sizeHint().height())
    answer = dialog.textValue().strip() if dialog.exec() else None
    dialog.deleteLater()
    return answer
