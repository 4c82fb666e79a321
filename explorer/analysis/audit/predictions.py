"""A model's answers, from a table or from the user's own model, matched to the items of a target."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from explorer.analysis.run import Run
from explorer.analysis.targets import Target
from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.graph import Column, Graph
from explorer.graph.sources import FILE_ROW, identifies_graphs
from explorer.prose import counted, listed

#: Headings, in lower case and without punctuation. The likeliest come first.
_ANSWER_HEADINGS = (
    r"y?pred(s|icted|ictions?)?(label|class|value)?|yhat",
    r"y?(scores?|probs?|proba|probability|logits?|outputs?)",
    r".*pred(s|icted|ictions?)?.*",
)
_NODE_HEADINGS = ("node", "nodeid", "id", "name", "index")
_GRAPH_NUMBER_HEADINGS = ("graph", "graphid", "index", "idx")


@dataclass(frozen=True)
class Predictions:
    #: What made them, as the subject of a sentence.
    source: str
    #: Distinct places in `Target.items`.
    places: Array
    #: For each, an index into `label_names`, or a number where training would regress.
    values: Array
    notes: tuple[str, ...] = ()


def _plain(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def _names_in_data(graph: Graph, level: str, heading: str) -> Sequence[str | None] | None:
    """What a column of this heading would call each node or graph. None if it calls them nothing."""
    plain = _plain(heading)
    if level == "node":
        return graph.names if plain in _NODE_HEADINGS else None
    for name, column in graph.graph_data.items():
        if identifies_graphs(name) and (_plain(name) == plain or (name == FILE_ROW and plain == "row")):
            return column.texts()
    return [str(number) for number in range(graph.graph_count)] if plain in _GRAPH_NUMBER_HEADINGS else None


def _matched(names: Sequence[str | None], column: Column) -> Array:
    """For each row, the node or graph of that name, or -1. Those that share a name are taken in turn."""
    waiting: defaultdict[str | None, list[int]] = defaultdict(list)
    for number in reversed(range(len(names))):
        waiting[names[number]].append(number)
    return np.array([waiting[text].pop() if text and waiting[text] else -1 for text in column.texts()], dtype=np.int64)


def _row_items(graph: Graph, target: Target, table: Mapping[str, Column], test: Array | None) -> tuple[Array, str]:
    """For each row its node or graph, or -1; and how they were matched, in words."""
    matches = {}
    for heading, column in table.items():
        names = _names_in_data(graph, target.level, heading)
        if names is not None:
            matches[heading] = _matched(names, column)
    if matches:
        best = max(matches, key=lambda heading: np.count_nonzero(matches[heading] >= 0))
        return matches[best], f"by {best!r}"
    rows = len(next(iter(table.values())))
    in_order = {
        f"{target.level}s": np.arange(len(target.items) + target.unlabelled),
        f"labelled {target.level}s": target.items,
    }
    if test is not None:
        in_order[f"test {target.level}s"] = target.items[test]
    for words, items in in_order.items():
        if len(items) == rows:
            return items, f"in order to the {words}"
    expected = " or ".join(f"{len(items):,} {words}" for words, items in in_order.items())
    heading = "node" if target.level == "node" else "graph, row or smiles"
    raise ExplorerError(
        f"it has {counted(rows, 'prediction')} for {expected}; add a column {heading} that says whose each one is"
    )


def _answer_heading(graph: Graph, target: Target, table: Mapping[str, Column]) -> str:
    others = [heading for heading in table if _names_in_data(graph, target.level, heading) is None]
    label = re.escape(_plain(target.name))
    for pattern in (rf"{label}pred.*|pred(s|icted|ictions?)?{label}", *_ANSWER_HEADINGS, label):
        found = [heading for heading in others if re.fullmatch(pattern, _plain(heading))]
        if len(found) == 1:
            return found[0]
    if len(others) == 1:
        return others[0]
    raise ExplorerError(f"name the column of predictions 'predicted'; it has {listed(list(map(repr, table)), 10)}")


def _class_order(target: Target) -> Array:
    """The classes as a model's outputs would be ordered: numbers by size, and words alphabetically."""
    numbers = Column.of_text(target.label_names).as_numbers()
    return np.argsort(np.array(target.label_names) if numbers.is_text else numbers.values)


def _from_scores(target: Target, scores: Array) -> tuple[Array, str]:
    negative, positive = _class_order(target)
    threshold = 0.5 if scores.min() >= 0 and scores.max() <= 1 else 0
    note = f"A score above {threshold:g} is taken to predict {target.label_names[positive]!r}."
    return np.where(scores > threshold, positive, negative), note


def _as_answers(target: Target, column: Column) -> tuple[Array, list[str]]:
    numbers = column.as_numbers()
    if target.for_training().is_regression:
        if numbers.is_text or not np.isfinite(numbers.values).all():
            raise ExplorerError(f"{target.name!r} is a number, and not every prediction is a finite one")
        return numbers.values.astype(np.float64), []
    labels = Column.of_text(target.label_names)
    if not numbers.is_text and not labels.as_numbers().is_text:  # so that 1.0 is the label 1
        column = numbers
        labels = labels.as_numbers()
    codes = {(text or "").casefold(): code for code, text in enumerate(labels.texts())}
    codes |= {text or "": code for code, text in enumerate(labels.texts())}
    if set(codes) == {"0", "1"}:
        codes |= {"false": codes["0"], "true": codes["1"]}
    texts = [text or "" for text in column.texts()]
    found = np.array([codes.get(text, codes.get(text.casefold(), -1)) for text in texts])
    if (found >= 0).all():
        return found, []
    if len(target.label_names) == 2 and not numbers.is_text:
        answers, note = _from_scores(target, numbers.values)
        return answers, [note]
    unknown = texts[int(np.argmin(found))]
    raise ExplorerError(f"{unknown!r} is no label of {target.name!r}, which has {listed(target.label_names, 10)}")


def from_table(
    graph: Graph, target: Target, table: Mapping[str, Column], source: str, test: Array | None = None
) -> Predictions:
    """A table that names no items has a row for each item, each labelled one, or each of the `test` places."""
    notes = []
    seeds = table.get("seed")
    if seeds is not None and seeds.categories().any():
        notes.append(f"Only the predictions of seed {seeds.text(0)} are used.")
        table = {heading: column.take(np.flatnonzero(seeds.categories() == 0)) for heading, column in table.items()}
    heading = _answer_heading(graph, target, table)
    items, how = _row_items(graph, target, table, test)
    notes.append(f"The predictions are the column {heading!r}, matched {how}.")
    if unmatched := int(np.count_nonzero(items < 0)):
        notes.append(f"Left out: {counted(unmatched, 'prediction')} of no {target.level} in the data, or repeated.")
    rows = np.flatnonzero(np.isin(items, target.items) & ~table[heading].missing)
    if not len(rows):
        raise ExplorerError(f"no prediction is of a {target.level} that has {target.name!r}, when matched {how}")
    values, remarks = _as_answers(target, table[heading].take(rows))
    return Predictions(source, np.searchsorted(target.items, items[rows]), values, (*notes, *remarks))


def from_outputs(target: Target, rows: Array, source: str) -> Predictions | None:
    """`rows` has a number, a score or a logit for each class, for each item of the target. None if it is otherwise."""
    places = np.arange(len(rows))
    if target.for_training().is_regression:
        return Predictions(source, places, rows[:, 0].astype(np.float64)) if rows.shape[1] == 1 else None
    if rows.shape[1] == len(target.label_names):
        order = _class_order(target)
        classes = listed([target.label_names[label] for label in order])
        return Predictions(source, places, order[rows.argmax(axis=1)], (f"The outputs are taken to score {classes}.",))
    if rows.shape[1] == 1 and len(target.label_names) == 2:
        values, note = _from_scores(target, rows[:, 0])
        return Predictions(source, places, values, (note,))
    return None


def from_own_model(run: Run, target: Target) -> Predictions | None:
    """Where the user's model has a row for each item, as wide as an answer."""
    if not run.runs_user_code:
        return None
    rows = run.output()
    if len(rows) != len(target.items) + target.unlabelled:
        return None
    return from_outputs(target, rows[target.items], run.label)
