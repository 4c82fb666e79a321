"""The Audit workspace's form. It runs the audit, and the workspace's tabs show its result."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from explorer.analysis.audit.ceilings import Audit, percent
from explorer.analysis.targets import label_choices
from explorer.errors import ExplorerError
from explorer.export import audit_report
from explorer.graph import Graph
from explorer.models import Settings
from explorer.prose import shortened
from explorer.ui import file_dialogs
from explorer.ui.registry import MenuAction, Panel
from explorer.ui.widgets import Choice, WrappingButton, button, column, form_layout, holder, label, row, set_role
from explorer.ui.wording import sentence, without_flags
from explorer.worker import audit_jobs

if TYPE_CHECKING:
    from explorer.ui.window import Window

WORKSPACE = "Audit"
_NO_LABELS = (
    "An audit needs labels. Open a data set of labelled graphs or a graph whose nodes have an attribute, "
    "or paint some nodes."
)
_MATRICES = ("NumPy arrays (*.npz)", "Table (*.csv *.tsv)")


class _Export(NamedTuple):
    title: str
    write: Callable[[Audit, Graph, Path], None]
    filters: tuple[str, ...]
    needs_collection: bool


_EXPORTS = {
    "audit-report": _Export("Audit report", audit_report.write_report, ("Web page (*.html)",), False),
    "graph-embeddings": _Export("Graph embeddings", audit_report.write_graph_embeddings, _MATRICES, True),
    "kernel": _Export("WL kernel matrix", audit_report.write_kernel, _MATRICES, True),
}


class AuditPanel(QWidget):
    #: `audit`, `is_current` or `status` changed.
    changed = Signal()

    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window = window
        self._session = window.session
        #: The last result and the data that it is about. It stays, marked, while a new one is computed.
        self.audit: Audit | None = None
        self.graph = Graph()
        self.is_current = False
        self.status = ""
        self._asked: tuple[object, ...] | None = None
        self._seen: tuple[tuple[Graph, ...], Settings] | None = None
        self.target = Choice(lambda _: self._follow(), "The attribute that the model should predict.", 12)
        self.target.setAccessibleName("Predict")
        self.message = label(role="muted")
        self.headline = label()
        self.findings = label()
        self.notes = label(role="small")
        self.advice = WrappingButton(self._apply_advice, "The cheapest change that lifts the ceiling. It has been run.")
        self.again = button("Run again", self._run_again)
        self.export = QPushButton("Export")
        set_role(self.export, "menu")
        menu = QMenu(self)
        self.export.setMenu(menu)
        menu.addActions([window.actions_by_name[name] for name in (*_EXPORTS, "export-figure")])
        for text in (self.message, self.headline, self.findings, self.notes):
            text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._result = holder(column(self.headline, self.advice, self.findings, self.notes))
        choices = row(label("Predict", "heading", wrap=False), self.target, self.again, self.export)
        choices.setStretchFactor(self.target, 1)
        self.setLayout(form_layout(choices, self.message, self._result))
        self._session.analysis_changed.connect(self._follow_analysis)
        self._session.view_changed.connect(self._follow)
        self._follow_analysis()

    def _follow_analysis(self) -> None:
        now = self._session.document.graphs, self._session.settings
        if now == self._seen:
            self._asked = None  # nothing differs, so this is a request to compute everything again
        self._seen = now
        self._follow()

    def _run_again(self) -> None:
        self._asked = None
        self._follow()

    def _follow(self) -> None:
        """Start an audit if the data, the label or the settings are not those of the last one."""
        session, document = self._session, self._session.document
        data = (document.collection,) if document.collection else document.graphs
        # Opening a pair takes on the audit's own settings, which is no reason to run it again.
        known = []
        if self._asked is not None:
            known.append(self._asked[2])
        if self.is_current and self.audit is not None:
            known.append(self.audit.settings)
        if self._asked is not None and self._asked[:2] == (data, self.target.value) and session.settings in known:
            return
        self._stop()
        if session.workspace != WORKSPACE:
            return
        graph = document.collection or document.whole
        choices = label_choices(graph)
        likely = [choice for choice in choices if choice[1].casefold() in ("label", "class", "y")]
        chosen = self.target.value if self.target.value in choices else next(iter(likely + choices), None)
        self.target.offer([((level, name), shortened(f"{level}: {name}", 60)) for level, name in choices], chosen)
        self.target.setEnabled(bool(choices))
        self._asked = data, chosen, session.settings
        if chosen is not None and chosen[0] == "node":
            session.label = chosen[1]
        if chosen is None:
            self.audit = None
            self._say(_NO_LABELS)
            return
        session.start(
            audit_jobs.run_audit,
            graph,
            session.settings,
            *chosen,
            done=partial(self._arrived, graph),
            failed=self._failed,
            cancelled=lambda: self._failed(ExplorerError("the audit was cancelled")),
            activity="Auditing",
            key="audit",
        )
        self._say("Auditing…")

    def _stop(self) -> None:
        self._session.jobs.drop_keyed("audit")
        self._session.label = None
        self._asked = None
        self.is_current = False

    def _say(self, status: str, has_failed: bool = False) -> None:
        self.status = status
        self.message.setText(status)
        self.message.setVisible(bool(status))
        set_role(self.message, "bad" if has_failed else "muted")
        self.again.setVisible(has_failed)
        self._result.setVisible(self.is_current)
        self.export.setVisible(self.is_current)
        self.changed.emit()

    def _failed(self, error: ExplorerError) -> None:
        self.audit = None
        self._say(sentence(error), has_failed=True)

    def _arrived(self, graph: Graph, audit: Audit) -> None:
        self.audit = audit
        self.graph = graph
        self.is_current = True
        self.headline.setText(audit.headline())
        set_role(self.headline, "collide" if audit.conflicts else "good")
        self.findings.setText("\n".join(map(without_flags, audit.findings())))
        self.findings.setVisible(bool(audit.findings()))
        advice = audit.recommendation
        self.advice.set_text(f"{advice.label}: lifts it to {percent(advice.ceiling)}" if advice else "")
        self.notes.setText(without_flags(" ".join(audit.notes)))
        self.notes.setVisible(bool(audit.notes))
        self._say("")
        self._window.refresh_actions()

    def _apply_advice(self) -> None:
        if self.is_current and self.audit is not None and (advice := self.audit.recommendation) is not None:
            self._session.change_settings(advice.label, **advice.changes)

    def can_export(self, export: _Export) -> bool:
        return self.is_current and (self.graph.graph_count > 1 or not export.needs_collection)

    def ask_and_export(self, export: _Export) -> None:
        name = f"{self.graph.title} {export.title.lower()}".strip()
        if (path := file_dialogs.ask_save(self._window, f"Export {export.title}", export.filters, name)) is not None:
            self._session.start(
                export.write,
                self.audit,
                self.graph,
                path,
                done=lambda _: self._session.say(f"Wrote {path}."),
                activity=f"Writing {path.name}",
            )


def audit_panel(window: Window) -> AuditPanel:
    return cast(AuditPanel, window.panel("audit"))


def _export_action(number: int, name: str, export: _Export) -> MenuAction:
    return MenuAction(
        name,
        "File/Export from the audit",
        f"{export.title}…",
        lambda window: audit_panel(window).ask_and_export(export),
        tip="From the Audit workspace, once its audit has run.",
        rank=57 + number,
        enabled=lambda window: window.session.workspace == WORKSPACE and audit_panel(window).can_export(export),
    )


PANELS = (Panel("audit", "Audit", AuditPanel, "form", (WORKSPACE,), 40, "Is this data beyond this model?"),)
ACTIONS = tuple(_export_action(number, *entry) for number, entry in enumerate(_EXPORTS.items()))
