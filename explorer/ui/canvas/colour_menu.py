"""The menu on the canvas that chooses what the nodes' colours mean."""

from explorer.ui.session import Session
from explorer.ui.widgets import Choice

_TIP = (
    "Nodes of one colour are one class: the model cannot tell them apart.\n"
    "Ideal: equal for all weights. Actual: equal with these weights, within the tolerance."
)


class ColourMenu(Choice):
    def __init__(self, session: Session) -> None:
        super().__init__(lambda value: session.set_look(colouring=value), _TIP, characters=None)
        self._session = session
        self.setAccessibleName("Colour")
        session.look_changed.connect(self._refresh)
        session.analysis_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        self.offer([("ideal", "Colour: ideal classes"), ("actual", "Colour: actual classes")], self._session.colouring)
