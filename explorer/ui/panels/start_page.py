"""The start page: the ways in, recent files, the library, the lessons and the generators."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QElapsedTimer, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QPushButton, QWidget

from explorer.graph.generators import GENERATORS
from explorer.lessons import find_lesson, lesson_names
from explorer.lessons.reading import OWN_CHAPTER, SUFFIXES
from explorer.library import SHELVES, all_examples
from explorer.prose import shortened
from explorer.ui.documents import recent_files
from explorer.ui.flow import Flow
from explorer.ui.panels.generators import ask_and_generate
from explorer.ui.panels.lesson import player
from explorer.ui.panels.lesson_progress import Progress, all_progress, next_lesson
from explorer.ui.registry import MenuAction, Panel
from explorer.ui.theme import GAP, MARGIN
from explorer.ui.tiles import Tile
from explorer.ui.widgets import button, column, empty_out, holder, label, row, scrolling, set_role
from explorer.worker.thumbnails import Sketch, Subject, thumbnails

if TYPE_CHECKING:
    from explorer.ui.window import Window

_TILE_WIDTH = 180
_SLICE_MS = 4
#: Thumbnails never change, so each is drawn once for all windows.
_drawn: dict[Subject, list[Sketch]] = {}


def _mark(progress: Progress | None) -> str:
    if progress is None:
        return ""
    return "✓" if progress.finished else f"step {progress.step + 1}"


class Shelf(QWidget):
    """A heading over tiles or plain buttons."""

    def __init__(self, title: str, tiled: bool = True) -> None:
        super().__init__()
        self.buttons: list[QPushButton] = []
        self._flow = Flow(gap=MARGIN, cell_width=_TILE_WIDTH) if tiled else Flow()
        self.title = title
        self.hide()  # until it has something to show
        self.setLayout(column(label(title, "title"), self._flow))

    def fill(self, buttons: list[QPushButton]) -> None:
        empty_out(self._flow)
        self.buttons = []
        for each in buttons:
            self.add(each)

    def add(self, added: QPushButton) -> None:
        self.buttons.append(added)
        self._flow.addWidget(added)

    def show_matching(self, words: list[str]) -> list[QPushButton]:
        found = []
        for each in self.buttons:
            text = f"{self.title} {each.text()} {each.accessibleName()} {each.accessibleDescription()}".casefold()
            matches = all(word in text for word in words)
            each.setVisible(matches)
            if matches:
                found.append(each)
        self.setVisible(bool(found))
        return found


class StartPage(QFrame):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window = window
        self._found: list[QPushButton] = []
        #: The shelf that was asked for while tiles were still to come above it.
        self._destination: Shelf | None = None
        self.tiles: dict[Subject, Tile] = {}
        set_role(self, "panel")
        # Without a button to clear it, since Qt would stall to search the system's icons.
        self.search = QLineEdit(placeholderText="Search examples and lessons")
        self.search.setFixedWidth(240)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._open_first)
        self._nothing = label("No example, lesson or file matches.", "muted")
        self._nothing.hide()
        self.ways_in = self._ways_in()
        self.recent = Shelf("Recent files", tiled=False)
        self._course = Shelf("Lessons")
        self._own_lessons = Shelf(OWN_CHAPTER, tiled=False)
        self.generators = Shelf("Generate a graph", tiled=False)
        self._libraries = {title: Shelf(title) for title in SHELVES}
        examples = self._libraries.values()
        self._shelves = [self.recent, *examples, self.generators, self._course, self._own_lessons]
        jumps = [self._jump_to(shelf) for shelf in (*examples, self.generators, self._course, self._own_lessons)]
        self._ways_in_row = holder(column(row(*self.ways_in.values(), gap=MARGIN), Flow(*jumps), gap=MARGIN))
        heading = row(label("What can a graph neural network tell apart?", "display"), self.search)
        page = column(heading, self._ways_in_row, *self._shelves, self._nothing, None, gap=2 * GAP)
        page.setContentsMargins(4 * MARGIN, 2 * MARGIN, 4 * MARGIN - GAP, 2 * MARGIN)
        self.scroller = scrolling(holder(page))
        self.setLayout(column(self.scroller))
        player(window).moved.connect(self._follow_lesson)
        # All the tiles at once would stall the window, so they come a few at a time, from the top.
        self._unbuilt = self._build_tiles()
        self._builder = QTimer(self, interval=0)
        self._builder.timeout.connect(self._build_more)
        self._builder.start()

    @property
    def is_built(self) -> bool:
        return not self._builder.isActive()

    def _ways_in(self) -> dict[str, Tile]:
        window = self._window
        ways = {
            "Learn": ("", "lesson-continue"),
            "Practise": ("New questions without end, checked as you go.", "lesson-practise"),
            "Teach": ("Make an exercise, or slides for a lecture.", "lesson-edit"),
            "Draw": ("An empty canvas. Drag to draw edges.", "new"),
            "Open data": ("A network, molecules or a benchmark, from a file.", "open"),
            "Test my model": ("A PyTorch file, against 1-WL and the hard pairs.", "own-model"),
        }
        tiles = {title: Tile(title, text, partial(window.trigger, action)) for title, (text, action) in ways.items()}
        set_role(tiles["Learn"], "first tile")
        return tiles

    def _build_tiles(self) -> Iterator[None]:
        """It yields wherever the window may take a turn."""
        self._refresh()
        yield
        for title, shelf in self._libraries.items():
            for example in all_examples().values():
                if example.shelf == title:
                    opening = partial(self._window.documents.open_example, example)
                    tile = Tile(example.title, example.summary, opening, pictured=True)
                    self._shelve(tile, Subject("example", example.name), shelf)
                    yield
        for generator in GENERATORS:
            self.generators.add(button(f"{generator.title}…", partial(ask_and_generate, generator, self._window)))
        progress = all_progress()
        for number, name in enumerate(lesson_names(), 1):
            lesson = find_lesson(name)
            starting = partial(player(self._window).start_lesson, name)
            tile = Tile(f"{number}. {lesson.title}", lesson.summary, starting, pictured=True)
            tile.mark.setText(_mark(progress.get(name)))
            self._shelve(tile, Subject("lesson", name), self._course)
            yield

    def _shelve(self, tile: Tile, subject: Subject, shelf: Shelf) -> None:
        tile.picture.show_sketches(_drawn.get(subject, ()))
        self.tiles[subject] = tile
        shelf.add(tile)

    def _build_more(self) -> None:
        spent = QElapsedTimer()
        spent.start()
        for _ in self._unbuilt:
            if spent.hasExpired(_SLICE_MS):
                break
        else:
            self._builder.stop()
        self._filter()
        if self.is_built and self._destination is not None:
            # The shelves have their places only once the page has been laid out.
            QTimer.singleShot(0, self, partial(self._scroll_to, self._destination))

    def _jump_to(self, shelf: Shelf) -> QPushButton:
        jump = button(f"{shelf.title} ↓", partial(self._scroll_to, shelf))
        set_role(jump, "link")
        return jump

    def _scroll_to(self, shelf: Shelf) -> None:
        self._destination = shelf
        self.scroller.verticalScrollBar().setValue(shelf.y() - MARGIN)

    def show_lessons(self) -> None:
        self._window.session.arrange(browsing=True)
        self.search.clear()
        # The shelves have their places only once the page has been laid out.
        QTimer.singleShot(0, self, partial(self._scroll_to, self._course))

    def showEvent(self, event: QShowEvent) -> None:
        if self.tiles:
            self._refresh()
        self.search.setFocus()
        self.search.selectAll()
        self._draw_thumbnails()

    def _follow_lesson(self) -> None:
        if self.isVisible():
            self._refresh()

    def _refresh(self) -> None:
        progress = all_progress()
        start_lesson = player(self._window).start_lesson
        for subject, tile in self.tiles.items():
            if subject.kind == "lesson":
                tile.mark.setText(_mark(progress.get(subject.name)))
        own = [name for name in progress if name.lower().endswith(SUFFIXES)]
        buttons = [button(shortened(progress[name].title, 50), partial(start_lesson, name), name) for name in own]
        self._own_lessons.fill([*buttons, button("Open a lesson…", partial(self._window.trigger, "lesson-open"))])
        self.recent.fill([self._recent_button(path) for path in recent_files()])
        lesson = find_lesson(next_lesson())
        verb = "Go on with" if progress else "Start the course with"
        self.ways_in["Learn"].summary.setText(f"{verb} “{lesson.title}”.")
        self._filter()

    def _recent_button(self, path: Path) -> QPushButton:
        return button(shortened(path.name, 50), partial(self._window.documents.open, [path]), str(path))

    def _filter(self) -> None:
        words = self.search.text().casefold().split()
        self._found = [found for shelf in self._shelves for found in shelf.show_matching(words)]
        self._ways_in_row.setVisible(not words)
        self._nothing.setVisible(self.is_built and not self._found)

    def _open_first(self) -> None:
        while not self.is_built:
            self._build_more()
        if self.search.text().strip() and self._found:
            self._found[0].click()

    def _draw_thumbnails(self) -> None:
        subjects = [Subject("example", name) for name in all_examples()]
        subjects += [Subject("lesson", name) for name in lesson_names()]
        missing = [subject for subject in subjects if subject not in _drawn]
        for subject, tile in self.tiles.items():
            tile.picture.show_sketches(_drawn.get(subject, ()))
        if missing:
            self._window.session.start(
                thumbnails, missing, done=lambda _: None, partial=self._arrived, activity="Drawing", key="thumbnails"
            )

    def _arrived(self, thumbnail: tuple[Subject, list[Sketch]]) -> None:
        subject, sketches = thumbnail
        _drawn[subject] = sketches
        if subject in self.tiles:
            self.tiles[subject].picture.show_sketches(sketches)


def start_page(window: Window) -> StartPage:
    return cast(StartPage, window.panel("start"))


def _is_browsing(window: Window) -> bool:
    return window.session.layout.browsing


PANELS = (Panel("start", "Browse", StartPage, "page"),)
ACTIONS = (
    MenuAction(
        "browse",
        "File",
        "Browse",
        lambda window: window.session.arrange(browsing=not _is_browsing(window)),
        "Ctrl+0",
        "Examples, lessons, generators and recent files.",
        9,
        checked=_is_browsing,
        icon="browse",
    ),
)
