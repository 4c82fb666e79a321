"""The long jobs that place a model: its scores on files of pairs, and what it cannot count."""

from collections.abc import Sequence
from pathlib import Path

from explorer.analysis.counterexample import PLAIN_INPUT, Search
from explorer.analysis.scoring import FINE_DTYPE
from explorer.api.find import CountingResult, Project, find, project_of
from explorer.api.score import score
from explorer.export.tables import TextTable
from explorer.models import Settings, find_model
from explorer.models.settings import STABLE

__all__ = ["Project", "counting_table", "project_of", "score_table"]


def _at_its_best(settings: Settings) -> Settings:
    """On the input of other graphs, and with all the depth or precision that can help."""
    plain = settings.changed(**PLAIN_INPUT)
    if find_model(settings.model).has_ideal:
        return plain.changed(layers=STABLE, init="seeded", trained=None)
    return plain.changed(dtype=FINE_DTYPE)


def score_table(paths: Sequence[Path], models: Sequence[Settings]) -> TextTable:
    distinct = {(each.model, repr(each.options)): _at_its_best(each) for each in reversed(models)}
    return score(list(paths), list(distinct.values())[::-1]).table


def counting_table(settings: Settings, patterns: Sequence[str]) -> tuple[TextTable, list[list[Search]]]:
    found = find(fails=_at_its_best(settings), counts=[*patterns, "all"])
    assert isinstance(found, CountingResult)
    return found.table, found.searches
