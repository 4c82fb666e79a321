"""The menu on the canvas that chooses what the nodes' colours mean."""

from explorer.prose import shortened
from explorer.scene.colouring import CLASS, colour_choices
from explorer.ui.session import Session
from explorer.ui.widgets import Choice
from explorer.views import all_views

_TIP = (
    "Nodes of one class are those that the model cannot tell apart.\n"
    "Ideal: equal for all weights. Actual: equal with these weights, within the tolerance."
)
_PARTITIONS = ("ideal", "actual")


class ColourMenu(Choice):
    def __init__(self, session: Session) -> None:
        super().__init__(self._choose, _TIP, characters=None)
        self._session = session
        self.setAccessibleName("Colour")
        session.look_changed.connect(self._refresh)
        session.analysis_changed.connect(self._refresh)
        session.overlay_changed.connect(self._refresh)
        self._refresh()

    def _choose(self, value: str) -> None:
        if value in _PARTITIONS:
            self._session.set_look(colouring=value, colour_by=CLASS)
        else:
            self._session.set_look(colour_by=value)

    def _refresh(self) -> None:
        session = self._session
        partitions = ("actual",) if session.has_own_model else _PARTITIONS
        partition = "actual" if session.has_own_model else session.colouring
        titles = {name: f"{name} classes" for name in partitions}
        view = all_views().get(session.tab)
        if view is not None and session.overlay is not None and session.overlay.fills is not None:
            titles = {partition: f"as in {view.title}"}  # its colours take the place of the classes'
        for graph in session.document.graphs:
            titles |= colour_choices(graph)
        del titles[CLASS]
        current = session.colour_by if session.colour_by in titles else partition
        self.offer([(value, f"Colour: {shortened(title, 16)}") for value, title in titles.items()], current)
