"""The choices of a training run: its task, its target and its length."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QDoubleSpinBox, QWidget

from explorer.analysis.splits import RANDOM
from explorer.graph import Graph
from explorer.graph.splits import given_splits
from explorer.models import Settings
from explorer.prose import shortened
from explorer.training import TASKS, Plan
from explorer.training.plan import DECODERS, MAX_EPOCHS, MAX_RATE, OWN_MODEL_TASKS, default_epochs
from explorer.training.targets import NODE_TARGETS, PAIR_TARGETS, label_columns, usual_label
from explorer.ui.model_bar import chosen_features
from explorer.ui.session import Session
from explorer.ui.widgets import Choice, Field, column, configured, fields, label, spin_box, tooltip
from explorer.workspace.checkpoints import suggested_task

_MAX_TARGETS = 60


class TrainForm(QWidget):
    task_changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        #: The target that the user picked. Until then the form follows the data, as when nodes get painted.
        self._picked: str | None = None
        self._usual_epochs = 0
        self._offered_splits: list[str] = []
        #: That of the document which the task was chosen for.
        self._origin = session.history.current.origin
        self.task = Choice(self._show_task, characters=None)
        self.target = Choice(self._pick_target, "What to predict. It is never an input.", characters=None)
        self.split = Choice(lambda _: None, "One of the data's own splits, or one drawn at random.", characters=None)
        self.decoder = Choice(
            lambda _: None, "Scores an edge from its two ends. DistMult cannot tell u→v from v→u.", characters=None
        )
        self.decoder.offer(((name, title[0].upper() + title[1:]) for name, title in DECODERS.items()), Plan.decoder)
        self.inverses = configured(QCheckBox("Add inverse relations"), checked=True)
        self.inverses.setToolTip(tooltip("Every edge also sends a message against its arrow."))
        self.learned = QCheckBox("Learn each node's input")
        self.learned.setToolTip(tooltip("Without it the model gets the input of the top bar, and a class must tie."))
        self.epochs = spin_box(1, MAX_EPOCHS, lambda _: None, "How many steps the optimiser takes.")
        self.rate = QDoubleSpinBox(decimals=5, minimum=1e-5, maximum=MAX_RATE, singleStep=0.005)
        self.rate.setToolTip(tooltip("The learning rate of AdamW."))
        self._summary = label(role="small")
        editors: dict[str, QWidget] = {
            "Task": self.task,
            "Epochs": self.epochs,
            "Learning rate": self.rate,
            "Target": self.target,
            "Split": self.split,
        }
        editors |= {"Decoder": self.decoder, self.learned.text(): self.learned, self.inverses.text(): self.inverses}
        self._fields = {editor: Field(title, editor) for title, editor in editors.items()}
        self.setLayout(column(fields(*self._fields.values()), self._summary))
        session.analysis_changed.connect(self._follow_model)
        session.opened.connect(self._suggest)
        self._show_task(Plan.task)
        self._suggest()

    def chosen(self) -> tuple[tuple[Graph, ...], Settings, Plan]:
        """What to train on, the model, and how."""
        self.epochs.interpretText()  # where buttons take no focus, typing has not ended yet
        document, task = self._session.document, self.task.value
        settings = document.settings
        inverses = self.inverses.isChecked()
        if task == "link":
            features = None if self.learned.isChecked() else chosen_features(self._session)
            settings = settings.changed(features=features, inverses=settings.inverses and inverses)
        graphs = (document.collection,) if task == "graph" and document.collection is not None else document.graphs
        plan = Plan(
            task,
            self.target.value,
            self.epochs.value(),
            self.rate.value(),
            self.decoder.value,
            inverses,
            self.split.value,
        )
        return graphs, settings, plan

    def choose_task(self, name: str) -> None:
        """For a lesson that says what to train. During a run the form is that run's."""
        if self.isEnabled() and name != self.task.value:
            self._show_task(name)

    def _suggest(self) -> None:
        """Start from the task that the opened data was made for. During a run the form is that run's."""
        if self.isEnabled():
            self.epochs.interpretText()
            self.learned.setChecked(self._session.settings.features is None)
            origin = self._session.history.current.origin
            unless_suggested = self.task.value if origin is self._origin else Plan.task
            self._origin = origin
            task = suggested_task(self._session.document) or unless_suggested
            if task != self.task.value:
                self._show_task(task)
            elif self.epochs.value() == self._usual_epochs:
                self._show_usual_epochs()

    def _show_usual_epochs(self) -> None:
        nodes = sum(graph.node_count for graph in self._session.document.graphs)
        self._usual_epochs = default_epochs(self.task.value, nodes)
        self.epochs.setValue(self._usual_epochs)

    def _task_names(self) -> list[str]:
        return list(OWN_MODEL_TASKS if self._session.has_own_model else TASKS)

    def _follow_model(self) -> None:
        if self.task.count() != len(self._task_names()):
            self._show_task(self.task.value)
        self._refresh()

    def _show_task(self, name: str) -> None:
        names = self._task_names()
        if name not in names:
            name = names[0]
        self.task.offer(((each, TASKS[each].title) for each in names), name)
        self._summary.setText(TASKS[name].summary)
        self.task.setToolTip(tooltip(TASKS[name].summary))
        self._show_usual_epochs()
        self.rate.setValue(TASKS[name].rate)
        self._refresh()
        self.task_changed.emit()

    def _pick_target(self, name: str) -> None:
        self._picked = name

    def _targets(self) -> tuple[dict[str, str], str | None]:
        """Each target's title, and the one to start from."""
        document, task = self._session.document, self.task.value
        if task in ("injective", "link"):
            return {}, None
        if task == "graph":
            tables = [(document.collection or document.graphs[0]).graph_data]
        else:
            tables = [graph.node_data for graph in document.graphs]
        names = [name for table in tables for name in label_columns(table)][:_MAX_TARGETS]
        titles = {name: shortened(f"same {name}" if task == "pair" else name, 40) for name in names}
        computed = {"node": NODE_TARGETS, "graph": NODE_TARGETS, "pair": PAIR_TARGETS}.get(task, {})
        titles |= {name: text.removeprefix("the ") for name, text in computed.items() if name not in titles}
        fallback = titles if task == "graph" else computed
        preferred = (self._picked, *map(usual_label, tables), *fallback)
        return titles, next((name for name in preferred if name in titles), None)

    def _offer_splits(self) -> None:
        """Only where the data has some."""
        document = self._session.document
        tables = {
            "node": document.graphs[0].node_data,
            "graph": (document.collection or document.graphs[0]).graph_data,
            "link": document.graphs[0].edge_data,
        }
        names = list(given_splits(tables.get(self.task.value, {})))
        titles = {name: "the data's own" if len(names) == 1 else shortened(name, 20) for name in names}
        if titles:
            titles[RANDOM] = "drawn at random"
        is_same_data = list(titles) == self._offered_splits
        self._offered_splits = list(titles)
        self.split.offer(titles.items(), self.split.value if is_same_data else next(iter(titles), None))
        self._fields[self.split].setVisible(bool(titles))

    def _refresh(self) -> None:
        # Once there are weights, their curves need the room.
        self._summary.setVisible(self._session.settings.trained is None)
        self._offer_splits()
        links = self.task.value == "link"
        titles, target = self._targets()
        self.target.offer(titles.items(), target)
        self._fields[self.target].setVisible(bool(titles))
        self._fields[self.decoder].setVisible(links)
        self._fields[self.learned].setVisible(links)
        self._fields[self.inverses].setVisible(links and any(g.directed for g in self._session.document.graphs))
