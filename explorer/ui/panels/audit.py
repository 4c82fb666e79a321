"""The Audit workspace's form. It runs the audit, and the workspace's tabs show its result."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QMenu, QPushButton, QSizePolicy, QWidget

from explorer.analysis.audit.ceilings import Audit
from explorer.analysis.audit.limits import error_text, percent
from explorer.analysis.audit.links import LinkAudit, has_edge_split
from explorer.analysis.targets import label_choices
from explorer.errors import ExplorerError
from explorer.export import audit_matrices
from explorer.graph import Graph
from explorer.graph.splits import given_splits
from explorer.models import Settings
from explorer.prose import shortened
from explorer.training import short_runs
from explorer.ui import file_dialogs
from explorer.ui.registry import MenuAction, Panel
from explorer.ui.theme import GAP
from explorer.ui.widgets import Choice, WrappingButton, button, column, form_layout, holder, label, row, set_role
from explorer.ui.wording import sentence, without_flags
from explorer.worker import audit_jobs
from explorer.workspace import editing

if TYPE_CHECKING:
    from explorer.ui.window import Window

WORKSPACE = "Audit"
_MATRICES = ("NumPy arrays (*.npz)", "Table (*.csv *.tsv)")
_TABLES = ("Table (*.csv *.tsv)",)
_LINKS = ("link", None)


class _Export(NamedTuple):
    title: str
    #: Takes the audit, its data and the path.
    write: Callable[[Any, Graph, Path], None]
    filters: tuple[str, ...]
    is_offered: Callable[[AuditPanel], object]


def _has_collection(panel: AuditPanel) -> bool:
    return panel.audit is not None and panel.graph.graph_count > 1


def _table_export(what: str, is_offered: Callable[[AuditPanel], object]) -> _Export:
    return _Export(what.title(), partial(audit_jobs.write_findings, what), _TABLES, is_offered)


_EXPORTS = {
    "audit-report": _Export("Audit report", audit_jobs.write_report, ("Web page (*.html)",), lambda panel: True),
    "audit-conflicts": _table_export("conflicts", lambda panel: panel.audit and panel.audit.conflicts),
    "audit-leaks": _table_export("leaks", lambda panel: panel.links or (panel.audit and panel.audit.twins)),
    "audit-errors": _table_export("errors", lambda panel: panel.audit and panel.audit.errors),
    "graph-embeddings": _Export("Graph embeddings", audit_matrices.write_graph_embeddings, _MATRICES, _has_collection),
    "kernel": _Export("WL kernel matrix", audit_matrices.write_kernel, _MATRICES, _has_collection),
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
        #: The result in place of `audit`, where the data is a split of links.
        self.links: LinkAudit | None = None
        self.graph = Graph()
        #: The user's predictions, with the data and the target that they are of.
        self._predictions: tuple[object, Path] | None = None
        self.is_current = False
        self.status = ""
        self._asked: tuple[object, ...] | None = None
        self._seen: tuple[tuple[Graph, ...], Settings] | None = None
        self.target = Choice(lambda _: self._follow(), "The attribute that the model should predict.", 12)
        self.target.setAccessibleName("Predict")
        self.message = label(role="muted")
        self.split = Choice(lambda _: self._run_again(), "Which of the data's splits is searched for leaks.", 6)
        self.split.setAccessibleName("Split")
        self.limit = label()
        self.headline = label()
        self.change = label()
        self.advice = WrappingButton(self._apply_advice, "The cheapest change that lifts the ceiling. It has been run.")
        self.again = button("Run again", self._run_again)
        self.export = QPushButton("Export ▾")
        menu = QMenu(self)
        self.export.setMenu(menu)
        menu.addActions([window.actions_by_name[name] for name in (*_EXPORTS, "export-figure")])
        for text in (self.message, self.limit, self.headline, self.change):
            text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._result = holder(column(self.limit, self.headline, self.change, self.advice, gap=GAP // 2))
        choices = row(label("Predict", "heading", wrap=False), self.target, self.split, self.again, self.export)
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
        titles: dict[tuple[str, str | None], str] = {_LINKS: "links"} if has_edge_split(graph) else {}
        titles |= {(level, name): shortened(f"{level}: {name}", 60) for level, name in label_choices(graph)}
        choices = list(titles)
        likely = [choice for choice in choices if (choice[1] or "").casefold() in ("label", "class", "y")]
        chosen = self.target.value if self.target.value in choices else next(iter(likely + choices), None)
        self.target.offer(titles.items() or [(None, "nothing: this data has no labels")], chosen)
        self._offer_splits(graph, None if chosen is None else chosen[0])
        self.target.setEnabled(bool(choices))
        self._asked = data, chosen, session.settings
        if chosen is not None and chosen[0] == "node":
            session.label = chosen[1]
        if chosen is None:
            self.audit = None
            self.links = None
            self._say("")
            return
        if self._predictions is not None and self._predictions[0] != (data, chosen):
            self._predictions = None
        session.start(
            audit_jobs.run_audit,
            graph,
            session.settings,
            *chosen,
            self.split.value,
            None if self._predictions is None else self._predictions[1],
            done=partial(self._arrived, graph),
            failed=self._failed,
            cancelled=lambda: self._failed(ExplorerError("the audit was cancelled")),
            activity="Auditing",
            key="audit",
        )
        self._say("Auditing…")

    def _offer_splits(self, graph: Graph, level: str | None) -> None:
        tables = {"node": graph.node_data, "graph": graph.graph_data, "link": graph.edge_data}
        names = list(given_splits(tables.get(level or "", {})))
        chosen = self.split.value if self.split.value in names else next(iter(names), None)
        self.split.offer([(name, shortened(name, 20)) for name in names], chosen)
        self.split.setVisible(len(names) > 1)

    @property
    def has_target(self) -> bool:
        return self.target.value is not None

    def choose_predictions(self) -> None:
        path = file_dialogs.ask_open(self._window, "Check a model's predictions", ("Table (*.csv *.tsv *.txt *.xlsx)",))
        if path is not None and self._asked is not None:
            self._predictions = self._asked[:2], path
            self._run_again()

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
        self.links = None
        self._predictions = None
        self._say(sentence(error), has_failed=True)

    def _arrived(self, graph: Graph, found: Audit | LinkAudit) -> None:
        self.graph = graph
        self._show(found)
        self._prepare_layouts(graph)
        if isinstance(found, LinkAudit):
            self._session.show_tab("leaks")
        elif short_runs.wants_short_runs(found):
            self._session.start(
                short_runs.with_short_runs,
                graph,
                found,
                done=self._show,
                activity="Short training runs",
                key="audit",
            )

    def _prepare_layouts(self, graph: Graph) -> None:
        """Lay out one molecule, so that the first click on a conflict need not wait for RDKit and scipy to load."""
        if graph.graph_count > 1 and graph.is_molecular:
            self._session.ask(editing.picked_drawings, graph, [0], done=lambda _: None, priority=9, is_silent=True)

    def _show(self, found: Audit | LinkAudit) -> None:
        self.audit = found if isinstance(found, Audit) else None
        self.links = found if isinstance(found, LinkAudit) else None
        self.is_current = True
        for text, summary in zip((self.limit, self.headline, self.change), found.summary(), strict=True):
            text.setText(without_flags(summary))
        is_sound = not found.conflicts if isinstance(found, Audit) else found.leaks.is_clean.all()
        set_role(self.headline, "good" if is_sound else "collide")
        self.advice.set_text(self._advice_text())
        self._say("")
        self._window.refresh_actions()

    def _advice_text(self) -> str:
        """A change that does not help on held-out data gets no button."""
        if self.audit is None or self.audit.recommendation is None:
            return ""
        if self.audit.held_out is not None and self.audit.held_out.recommendation_helps is False:
            return ""
        advice = self.audit.recommendation
        if advice.ceiling is None:
            return f"{advice.label}: lowers it to {error_text(advice.rmse_floor)}"
        return f"{advice.label}: lifts it to {percent(advice.ceiling)}"

    def _apply_advice(self) -> None:
        if self.is_current and self.audit is not None and (advice := self.audit.recommendation) is not None:
            self._session.change_settings(advice.label, **advice.changes)

    def can_export(self, export: _Export) -> bool:
        return self.is_current and bool(export.is_offered(self))

    def ask_and_export(self, export: _Export) -> None:
        name = f"{self.graph.title} {export.title.lower()}".strip()
        if (path := file_dialogs.ask_save(self._window, f"Export {export.title}", export.filters, name)) is not None:
            self._session.start(
                export.write,
                self.audit or self.links,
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
        rank=53 + number,
        enabled=lambda window: window.session.workspace == WORKSPACE and audit_panel(window).can_export(export),
    )


PANELS = (Panel("audit", "Audit", AuditPanel, "form", (WORKSPACE,), 40, "Is this data beyond this model?"),)
ACTIONS = tuple(_export_action(number, *entry) for number, entry in enumerate(_EXPORTS.items()))
