"""The manual and the glossary, read from the Markdown files that are installed with the app."""

import re
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import (
    QDesktopServices,
    QImage,
    QTextBlock,
    QTextCursor,
    QTextDocument,
    QTextFrameFormat,
    QTextImageFormat,
    QTextTable,
)
from PySide6.QtWidgets import QDialog, QFrame, QLineEdit, QListWidget, QListWidgetItem, QTextBrowser, QWidget

from explorer.files import RESOURCES
from explorer.ui.theme import GAP, MARGIN
from explorer.ui.widgets import column, row, set_role

DOCS = RESOURCES.parent / "docs"
#: These come first, in this order, and any other page after them.
_READING_ORDER = (
    "tour",
    "glossary",
    "lessons",
    "views",
    "models",
    "beyond-wl",
    "hierarchy",
    "counterexamples",
    "relations",
    "training",
    "audit",
    "own-model",
    "files",
    "molecules",
    "figures",
    "commands",
    "python",
)
_PICTURE_WIDTH = 620


def pages() -> dict[str, str]:
    """The text of each page, by its file's stem."""
    stems = [*_READING_ORDER, *sorted(path.stem for path in DOCS.glob("*.md"))]
    paths = (DOCS / f"{stem}.md" for stem in stems)
    return {path.stem: path.read_text(encoding="utf-8") for path in paths if path.is_file()}


def _anchor(heading: str) -> str:
    """As GitHub makes it, since the links are written for that."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def _blocks(document: QTextDocument) -> Iterator[QTextBlock]:
    block = document.begin()
    while block.isValid():
        yield block
        block = block.next()


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("GNN Explorer manual")
        self._pages = pages()
        self.page = ""
        self.search = QLineEdit(placeholderText="Search the manual", clearButtonEnabled=True)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find_next)
        self.contents = QListWidget()
        self.contents.setWordWrap(True)
        self.contents.setFrameShape(QFrame.Shape.NoFrame)
        self.contents.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.contents.setAccessibleName("Pages")
        self._items = {
            name: QListWidgetItem(text.partition("\n")[0].lstrip("# "), self.contents)
            for name, text in self._pages.items()
        }
        self.contents.currentRowChanged.connect(lambda number: self._show(list(self._pages)[number]))
        self.text = QTextBrowser(openLinks=False, searchPaths=[str(DOCS)])
        self.text.setFrameShape(QFrame.Shape.NoFrame)
        self.text.anchorClicked.connect(self._follow_link)
        side = QFrame()
        set_role(side, "side")
        side.setFixedWidth(220)
        side.setLayout(column(self.search, self.contents, margin=GAP))
        self.setLayout(row(side, self.text, gap=0))
        self.resize(960, 620)

    def open_page(self, name: str, anchor: str = "") -> None:
        if name in self._items:
            self.contents.setCurrentItem(self._items[name])
        document = self.text.document()
        for block in _blocks(document):
            if block.blockFormat().headingLevel() and _anchor(block.text()) == anchor:
                top = document.documentLayout().blockBoundingRect(block).top()
                self.text.verticalScrollBar().setValue(round(top) - MARGIN)

    def _show(self, name: str) -> None:
        self.page = name
        self.text.setMarkdown(self._pages[name])
        document = self.text.document()
        document.setDocumentMargin(2 * MARGIN)
        for block in _blocks(document):
            self._space_out(block)
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                self._rule(frame)
        self._find_next()

    def _space_out(self, block: QTextBlock) -> None:
        """Qt sets Markdown tightly, and its pictures at their full size."""
        cursor = QTextCursor(block)
        style = block.blockFormat()
        is_code = style.nonBreakableLines()
        style.setNonBreakableLines(False)
        if style.headingLevel():
            style.setTopMargin(2 * MARGIN)
            style.setBottomMargin(GAP)
        elif cursor.currentTable() is None and not is_code:
            style.setBottomMargin(GAP)
        cursor.setBlockFormat(style)
        for run in block.textFormats():
            if run.format.isImageFormat():
                cursor.setPosition(block.position() + run.start)
                cursor.setPosition(block.position() + run.start + run.length, QTextCursor.MoveMode.KeepAnchor)
                cursor.setCharFormat(self._fitted_picture(run.format.toImageFormat()))

    def _fitted_picture(self, style: QTextImageFormat) -> QTextImageFormat:
        picture = QImage(str(DOCS / style.name()))
        width = min(picture.width(), _PICTURE_WIDTH)
        if not picture.isNull():
            smooth = picture.scaledToWidth(
                round(width * self.devicePixelRatioF()), Qt.TransformationMode.SmoothTransformation
            )
            self.text.document().addResource(QTextDocument.ResourceType.ImageResource, QUrl(style.name()), smooth)
        style.setWidth(width)
        return style

    def _rule(self, table: QTextTable) -> None:
        style = table.format()
        style.setCellPadding(5)
        style.setBorderCollapse(True)
        style.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
        style.setBorderBrush(self.palette().mid())
        style.setTopMargin(GAP)
        style.setBottomMargin(GAP)
        table.setFormat(style)

    def _follow_link(self, link: QUrl) -> None:
        if link.scheme() == "https":
            QDesktopServices.openUrl(link)
        else:
            self.open_page(Path(link.path()).stem or self.page, link.fragment())

    def _filter(self, words: str) -> None:
        found = [name for name, text in self._pages.items() if words.casefold() in text.casefold()]
        for name, item in self._items.items():
            item.setHidden(name not in found)
        if found and self.page not in found:
            self.open_page(found[0])
        self.text.moveCursor(QTextCursor.MoveOperation.Start)
        self._find_next()

    def _find_next(self) -> None:
        if not self.text.find(self.search.text()):
            self.text.moveCursor(QTextCursor.MoveOperation.Start)
            self.text.find(self.search.text())


def show_manual(parent: QWidget, page: str) -> None:
    manual = parent.findChild(Manual) or Manual(parent)
    manual.search.clear()
    manual.open_page(page)
    manual.show()
    manual.activateWindow()
