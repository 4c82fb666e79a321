"""Every setting, in a form that is built from the model's own declaration and the graph's attributes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QCheckBox, QPushButton, QVBoxLayout, QWidget

from explorer.errors import ExplorerError
from explorer.graph import Column
from explorer.models import Model, Option
from explorer.models.settings import ACTIVATIONS, MAX_LAYERS, MAX_WIDTH, READOUTS, TOLERANCES
from explorer.prose import shortened
from explorer.refinement.features import DEFAULT_BINS, split_choice
from explorer.refinement.structure import DIRECTIONS
from explorer.ui.flow import Flow
from explorer.ui.model_bar import chosen_features, model_of
from explorer.ui.registry import Panel
from explorer.ui.theme import MARGIN
from explorer.ui.widgets import (
    Choice,
    Field,
    button,
    caption,
    close_button,
    column,
    empty_out,
    fields,
    form_layout,
    holder,
    label,
    option_editor,
    row,
    set_role,
    show_value,
    tooltip,
)

if TYPE_CHECKING:
    from explorer.ui.window import Window

_MAX_ATTRIBUTES = 60
#: In a lower column, the whole form would leave the view a sliver, so the model and its input take turns.
_HEIGHT_FOR_ALL = 860
_INPUT_SETTINGS = ("features", "edge_feature", "edge_weight", "direction", "use_relations", "inverses")
_ENCODINGS = {"": "automatic", "category": "categories", "standard": "standardised", "raw": "as it is"}
_TOLERANCES = ", ".join(f"{tolerance:g} in {name}" for name, tolerance in TOLERANCES.items())
_READOUT = Option("readout", "Readout", "sum", "How the nodes of a graph are pooled into one vector.", READOUTS)
_SEED = Option(
    "seed", "Seed", 0, "The same seed gives the same weights. R goes on to the next.", least=0, most=2**31 - 1
)
_LAYERS = Option("layers", "Layers", 3, "How many times the nodes pass messages.", least=0, most=MAX_LAYERS)
_USE_RELATIONS = Option("use_relations", "Give relations and types", False, "This model ignores them unless asked.")
_INVERSES = Option("inverses", "Add inverse relations", False, "Every edge also sends a message against its arrow.")


def _weight_options(model: Model) -> tuple[Option, ...]:
    return (
        Option("init", "Weights", "seeded", "Textbook weights are identities, and give readable numbers.", model.inits),
        Option("width", "Width", 64, "The length of each embedding.", least=1, most=MAX_WIDTH),
        Option("activation", "Activation", "gelu", "ReLU can merge what the model could separate.", ACTIVATIONS),
        Option("dtype", "Precision", "float32", f"Embeddings coincide within {_TOLERANCES}.", tuple(TOLERANCES)),
    )


def _has_numbers(data: Column) -> bool:
    """Also where a file typed them as text. The first texts decide, as reading a million would stall the window."""
    return data.levels is None or not Column(data.values[:0], data.levels[:1000]).as_numbers().is_text


class ModelPanel(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._session = window.session
        self._column = window.view_column
        self._model_sections = column()
        self._input_sections = column()
        self._model_page = holder(self._model_sections)
        self._input_page = holder(self._input_sections)
        self._shows_input = False
        self.model_tab = self._tab("", shows_input=False)
        self.input_tab = self._tab("Input", shows_input=True)
        self.input_tab.setToolTip(tooltip("What the model is given: attributes, relations and the edges' direction."))
        self._tabs = holder(row(self.model_tab, self.input_tab, None, gap=0))
        self._shape: object = None
        #: The editor of each setting, and of each node attribute as "feature NAME".
        self.editors: dict[str, QWidget] = {}
        self._showers: list[Callable[[], object]] = []
        self._title = label(role="heading")
        self._summary = label(role="small")
        close = close_button(lambda: self._session.arrange(settings_open=False), "Close the settings")
        heading = row(column(self._tabs, self._title, self._summary, gap=2), column(close, None))
        self.setLayout(form_layout(heading, self._model_page, self._input_page))
        self._session.analysis_changed.connect(self._refresh)
        self._session.layout_changed.connect(self._show_pages)
        window.view_column.resized.connect(self._show_pages)
        self._refresh()

    def _tab(self, title: str, shows_input: bool) -> QPushButton:
        tab = button(title, partial(self._turn_to, shows_input))
        tab.setCheckable(True)
        set_role(tab, "tab")
        return tab

    def _turn_to(self, shows_input: bool) -> None:
        self._shows_input = shows_input
        self._show_pages()

    def _show_pages(self) -> None:
        layout = self._session.layout
        stands_above_view = layout.allows("view") and not layout.view_below
        is_short = stands_above_view and self._column.height() < _HEIGHT_FOR_ALL * layout.zoom
        has_input = self._input_sections.count() > 0
        takes_turns = is_short and has_input
        on_input = takes_turns and self._shows_input
        self._tabs.setVisible(takes_turns)
        self._title.setVisible(not takes_turns)
        self._summary.setVisible(not takes_turns)
        self.model_tab.setChecked(not on_input)
        self.input_tab.setChecked(on_input)
        # As tall as the other page, or the verdict would jump at each turn.
        width = self._column.width() - 2 * MARGIN
        self._input_page.setMinimumHeight(self._model_page.heightForWidth(width) if on_input else 0)
        self._model_page.setVisible(not on_input)
        self._input_page.setVisible(on_input or (has_input and not takes_turns))

    def _set(self, name: str, value: Any) -> None:
        # If the pages come to take turns, as when a lesson's question closes, this setting stays in view.
        self._shows_input = name in _INPUT_SETTINGS
        self._session.change_settings(f"Change {name.replace('_', ' ')}", **{name: value})

    def _refresh(self) -> None:
        graphs = self._session.document.graphs
        model = model_of(self._session.settings)
        nodes = {name: data for graph in graphs for name, data in graph.node_data.items()}
        edges = {name: data for graph in graphs for name, data in graph.edge_data.items()}
        directed = any(graph.directed for graph in graphs)
        typed = any(graph.relations is not None or graph.node_types is not None for graph in graphs)
        shape = model, [(name, data.is_text) for name, data in (*nodes.items(), *edges.items())], directed, typed
        if shape != self._shape:
            self._shape = shape
            self.editors = {}
            self._showers = []
            empty_out(self._model_sections)
            empty_out(self._input_sections)
            self._start_section(self._model_sections)
            self._add_model(model)
            if directed or (typed and not (model and model.reads_relations)):
                self._start_section(self._input_sections)
            if directed:
                self._add_choice("direction", "Messages", DIRECTIONS.items(), "Which way messages run along the edges.")
            if typed and not (model and model.reads_relations):
                self._add_setting(_USE_RELATIONS)
            if typed and directed:
                self._add_setting(_INVERSES)
            self._add_inputs(nodes, edges)
            if self._input_sections.count():
                self._input_sections.addStretch(1)
        for show in self._showers:
            show()
        self._show_pages()

    def _start_section(self, sections: QVBoxLayout, note: str = "") -> None:
        if note:
            sections.addWidget(label(note, "small"))
        self._fields = fields()
        self._switches = Flow()
        sections.addWidget(holder(column(self._fields, self._switches)))

    def _add_row(self, name: str, title: str, editor: QWidget, show: Callable[[], object]) -> None:
        self.editors[name] = editor
        self._showers.append(show)
        if isinstance(editor, QCheckBox):
            self._switches.addWidget(Field(title, editor))
        else:
            self._fields.addWidget(Field(title, editor))

    def _add_setting(self, option: Option, own: bool = False) -> None:
        editor = option_editor(option, partial(self._set, option.name))

        def show() -> None:
            settings = self._session.settings
            show_value(
                editor, settings.options.get(option.name, option.default) if own else getattr(settings, option.name)
            )

        self._add_row(option.name, option.label, editor, show)

    def _add_choice(self, name: str, title: str, choices: Iterable[tuple[Any, str]], tip: str) -> None:
        editor = Choice(partial(self._set, name), tip, characters=None)
        offered = dict(choices)

        def show() -> None:
            current = getattr(self._session.settings, name)
            spelled = " + ".join(current) if isinstance(current, tuple) else current
            editor.offer({**offered, current: offered.get(current, spelled)}.items(), current)

        self._add_row(name, title, editor, show)

    def _add_model(self, model: Model | None) -> None:
        self._title.setText(model.title if model else "Model")
        self._summary.setText(model.summary if model else "")
        self.model_tab.setText(caption(shortened(self._title.text(), 30)))
        self.model_tab.setToolTip(tooltip(self._summary.text()))
        if model is not None:
            for option in model.options:
                self._add_setting(option, own=True)
            if model.has_weights:
                for option in _weight_options(model):
                    self._add_setting(option)
            self._add_setting(_READOUT)
        if model is None or model.has_ideal:  # the user's own model has its own depth
            self._add_setting(_LAYERS)
        self._add_setting(_SEED)
        devices = [(name, name) for name in ("auto", "cpu", "cuda", "mps")]
        self._add_choice("device", "Device", devices, "auto takes a GPU where there is one.")

    def _add_inputs(self, nodes: dict[str, Column], edges: dict[str, Column]) -> None:
        if len(nodes) > _MAX_ATTRIBUTES:
            self._start_section(
                self._input_sections, f"Input: the first {_MAX_ATTRIBUTES} of {len(nodes):,} node attributes"
            )
        elif nodes:
            self._start_section(self._input_sections, "Input: the node attributes that the model is given")
        for name, data in list(nodes.items())[:_MAX_ATTRIBUTES]:
            self._add_feature(name, data)
        if edges:
            names = [(None, "none"), *((name, name) for name in edges)]
            numeric = [(name, title) for name, title in names if name is None or _has_numbers(edges[name])]
            self._start_section(self._input_sections, "The edge attributes that messages carry")
            self._switches = self._fields  # in one row with the weight
            if len(numeric) > 1 or self._session.settings.edge_weight is not None:
                tip = "A factor on messages. A missing one counts as 1."
                self._add_choice("edge_weight", "Edge weight", numeric, tip)
            for name in list(edges)[:_MAX_ATTRIBUTES]:
                self._add_edge_feature(name)

    def _edge_features(self) -> tuple[str, ...]:
        return tuple(self._session.settings.edge_choices(self._session.document.whole))

    def _add_edge_feature(self, name: str) -> None:
        def toggle(checked: bool) -> None:
            others = tuple(other for other in self._edge_features() if other != name)
            self._set("edge_feature", (*others, name) if checked else others)

        box = QCheckBox(caption(shortened(name, 24)))
        box.clicked.connect(toggle)
        self._add_row(f"edge feature {name}", name, box, lambda: box.setChecked(name in self._edge_features()))

    def _encodings(self) -> dict[str, str]:
        """How each chosen attribute is encoded."""
        found: dict[str, str] = {}
        for choice in chosen_features(self._session):
            try:
                found.update([split_choice(self._session.document.whole, choice)])
            except ExplorerError:
                continue
        return found

    def _add_feature(self, name: str, data: Column) -> None:
        offered: dict[str | None, str] = {None: "not used"}
        offered.update(({"": "categories"} if data.is_text else _ENCODINGS).items())
        if data.is_text and _has_numbers(data):
            offered.update((encoding, _ENCODINGS[encoding]) for encoding in ("standard", "raw"))
        if _has_numbers(data) and data.values.ndim == 1:
            offered["bins"] = f"{DEFAULT_BINS} bins"

        def pick(encoding: str | None) -> None:
            chosen = {**self._encodings(), name: encoding}
            self._set(
                "features", tuple(f"{key}:{how}" if how else key for key, how in chosen.items() if how is not None)
            )

        def show() -> None:
            current = self._encodings().get(name)
            editor.offer({**offered, current: offered.get(current, current or "")}.items(), current)

        editor = Choice(pick, f"{name}\nA missing number takes the mean, and one more input marks it as missing.", None)
        self._add_row(f"feature {name}", shortened(name, 24), editor, show)


PANELS = (Panel("model", "Model", ModelPanel, "form", rank=20, summary="The model's settings and its input."),)
