"""What every job returns."""

from collections.abc import Iterable, Sequence
from typing import Any

from explorer import progress
from explorer.api.keywords import naming_keywords, with_keywords
from explorer.export import html


class Result:
    """The answer of a job: typed fields for programs, text for terminals, and HTML for notebooks.

    A dataclass that derives from this needs `repr=False`, or it would replace the text.
    """

    #: What was ignored or assumed on the way. A command prints them to standard error.
    notes: Sequence[str]

    @property
    def text(self) -> str:
        """What the command prints."""
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with --json."""
        raise NotImplementedError

    def html_blocks(self) -> Iterable[str]:
        """What a notebook shows above the notes, made with the functions of `export.html`."""
        return [html.paragraph(line) for line in self.text.splitlines()]

    def __repr__(self) -> str:
        with naming_keywords(), progress.displayed():
            return with_keywords(self.text)

    def _repr_html_(self) -> str:
        with naming_keywords(), progress.displayed():
            notes = [html.note(with_keywords(note)) for note in dict.fromkeys(self.notes)]
            return html.card([*self.html_blocks(), *notes])
