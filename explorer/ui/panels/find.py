"""The dialog that searches for a counterexample, and opens it on the canvas."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QWidget

from explorer.analysis.counterexample import Query, Search, described
from explorer.library.separating_pairs import PAIRS, STRICT_ARROWS, separating_pair
from explorer.library.small_graphs import MAX_NODES, PAINTS
from explorer.models import EQUAL_TO_WL, Reference, Settings, find_model, reference_model
from explorer.models.custom.model import FileModel
from explorer.models.settings import STABLE
from explorer.prose import shortened
from explorer.ui.jobs import Job
from explorer.ui.model_bar import model_of
from explorer.ui.model_menu import presets
from explorer.ui.registry import MenuAction
from explorer.ui.widgets import Choice, button, caption, column, label, row, set_role, spin_box
from explorer.ui.wording import sentence
from explorer.worker import audit_jobs
from explorer.workspace.document import Document, Drawing

if TYPE_CHECKING:
    from explorer.ui.window import Window

_MAX_LAYERS = 64


def _offered(settings: Settings) -> dict[str, Settings]:
    """The models with exact verdicts by title, the chosen one as it is set."""
    found = {
        title: settings.changed(model=model.name, options=dict(options), init="seeded", trained=None)
        for title, (model, options) in presets().items()
    }
    chosen = model_of(settings)
    if chosen is not None and (chosen.has_ideal or isinstance(chosen, FileModel)):
        found[chosen.label(settings)] = settings.changed(trained=None)
    return {title: each for title, each in found.items() if _has_exact_verdicts(each)}


def _has_exact_verdicts(settings: Settings) -> bool:
    model = model_of(settings)
    return model is not None and model.verdict_for(settings) == "exact"


class _Side(QWidget):
    """A model and its depth."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.model = Choice(lambda _: None, characters=24)
        self.layers = spin_box(0, _MAX_LAYERS, lambda _: None)
        self.layers.setSpecialValueText(STABLE)
        self.model.setAccessibleName(name)
        self.layers.setAccessibleName(f"{name}: layers")
        self._offered: dict[str, Settings] = {}
        self.setLayout(row(self.model, label("Layers", "muted", wrap=False), self.layers))

    def offer(self, offered: dict[str, Settings], default: str) -> None:
        self._offered = offered
        self.model.offer(
            [(title, title) for title in offered], self.model.value if self.model.value in offered else default
        )

    @property
    def settings(self) -> Settings:
        return self._offered[self.model.value].changed(layers=self.layers.value() or STABLE)


class FindDialog(QDialog):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self._job: Job | None = None
        self.setWindowTitle("Find a counterexample")
        self.separates = _Side("Separates")
        self.fails = _Side("Does not separate")
        self.level = Choice(lambda _: None)
        self.level.offer([("graph", "graphs"), ("node", "nodes")], "graph")
        self.colours = spin_box(1, len(PAINTS), lambda _: None, "Mean and max differ only on painted graphs.")
        self.connected = QCheckBox("Only connected graphs")
        self.collection = QCheckBox()
        self.collection.setChecked(True)
        self.status = label()
        self.search = button("Search", self._start, primary=True)
        self.search.setDefault(True)
        form = QFormLayout()
        for title, editor in (
            ("The smallest two", row(self.level, None)),
            ("separated by", row(self.separates)),
            ("but not by", row(self.fails)),
            ("Colours", row(self.colours, None)),
            ("", column(self.connected, self.collection)),
        ):
            form.addRow(title, editor)
        scope = label(f"It tries every graph of up to {MAX_NODES} nodes, and then the library's hard pairs.", "muted")
        self.setLayout(
            column(form, scope, self.status, None, row(None, button("Close", self.reject), self.search), margin=14)
        )
        self.finished.connect(self._stop)

    def prepare(self) -> None:
        session = self._window.session
        offered = _offered(session.settings)
        collection = session.document.collection
        chosen = (title for title, each in offered.items() if each == session.settings.changed(trained=None))
        current = next(chosen, reference_model(Reference.SUM_NETWORK).title)
        equals_wl = find_model(offered[current].model).bounds == EQUAL_TO_WL
        stronger = reference_model(Reference.ISOMORPHISM_TEST if equals_wl else Reference.WL_TEST).title
        self.separates.offer(offered, stronger)
        self.fails.offer(offered, current)
        self.collection.setText(caption(f"Also search {shortened(collection.title, 40)}") if collection else "")
        self.collection.setVisible(collection is not None)
        self._say("")

    def _say(self, text: str, role: str = "") -> None:
        self.status.setText(text)
        set_role(self.status, role)
        self.search.setEnabled(self._job is None or self._job.finished)
        self.adjustSize()

    def _stop(self) -> None:
        if self._job is not None:
            self._job.cancel()

    def _start(self) -> None:
        session = self._window.session
        query = Query(
            self.separates.settings,
            self.fails.settings,
            self.level.value,
            self.colours.value(),
            self.connected.isChecked(),
        )
        self._job = session.start(
            audit_jobs.run_search,
            query,
            session.document.collection if self.collection.isChecked() else None,
            done=lambda result: self._arrived(*result),
            failed=lambda error: self._say(sentence(error), "bad"),
            cancelled=lambda: self._say("The search was cancelled."),
            activity="Searching",
        )
        self._say("Searching…", "muted")

    def _arrived(self, search: Search, project: audit_jobs.Project | None) -> None:
        text = f"{search.headline()} {search.coverage()}"
        self._say(text)
        if project is not None and search.found is not None and self._window.may_discard():
            session, (document, state) = self._window.session, project
            self.accept()
            session.open(document, "Open a counterexample", state=state)
            other = search.found.query.separates
            assert isinstance(other, Settings)
            title = f"Try {described(other)}"
            session.say(text, (title, lambda: session.edit(replace(session.document, settings=other), title)))


def open_separating_pair(window: Window, weaker: str, stronger: str) -> None:
    """Under the weaker model, and with the ladder still open."""
    if not window.may_discard():
        return
    session = window.session
    name = STRICT_ARROWS[weaker, stronger]
    document = Document(tuple(map(Drawing.of, separating_pair(name))), Settings(model=weaker))
    session.open(document, "Open a pair from the ladder", state={"workspace": "Compare", "tab": "ladder"})
    session.say(
        f"{find_model(stronger).title} separates {PAIRS[name].title}, and {find_model(weaker).title} never does."
    )


def _show(window: Window) -> None:
    dialog = window.findChild(FindDialog) or FindDialog(window)
    if not dialog.isVisible():
        dialog.prepare()
    dialog.show()
    dialog.activateWindow()


ACTIONS = (
    MenuAction(
        "find-counterexample",
        "Model",
        "Find a counterexample…",
        _show,
        "Ctrl+Shift+F",
        "The smallest pair that one model separates and another does not.",
        63,
    ),
)
