"""Models by categories of pairs, in one table."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from explorer import progress
from explorer.analysis.counterexample import described
from explorer.analysis.run import Run
from explorer.analysis.scoring import FINE_DTYPE, Score, score_pairs
from explorer.api.inputs import Data, is_path, open_input, working
from explorer.api.named_models import model_and_settings, refuse_unused
from explorer.api.options import Options, parse_options
from explorer.api.result import Result
from explorer.errors import ExplorerError
from explorer.export import html
from explorer.export.tables import TextTable, check_suffix
from explorer.files import PathLike
from explorer.graph import Graph
from explorer.models import Model, Settings
from explorer.models.custom.model import TableModel
from explorer.prose import counted

DEFAULT_MODELS = ("wl", "spd", "gsn", "subgraph", "3wl")
#: The files of a folder that are taken for files of pairs.
_PAIR_SUFFIXES = (".g6", ".s6", ".d6", ".graph6")


@dataclass(frozen=True, repr=False, eq=False)
class ScoreResult(Result):
    #: The number of pairs in each category, which is a file's stem.
    pairs: dict[str, int]
    #: For each model as it was named, and each category, the verdicts on its pairs.
    details: dict[str, dict[str, Score]]
    #: Each model's title in the table.
    titles: dict[str, str]
    notes: Sequence[str]

    @property
    def scores(self) -> dict[str, dict[str, int | None]]:
        """The pairs that each model separates in each category. None where it has no verdict."""
        return {model: {name: score.separated for name, score in row.items()} for model, row in self.details.items()}

    @property
    def totals(self) -> dict[str, int | None]:
        """None for a model that lacks a verdict on some category."""
        return {
            model: None if None in row.values() else sum(count or 0 for count in row.values())
            for model, row in self.scores.items()
        }

    @property
    def near_misses(self) -> dict[str, dict[str, int]]:
        """The pairs whose outputs differ in float64, but by less than the tolerance of float32."""
        return {
            model: {name: len(score.near_misses) for name, score in row.items()} for model, row in self.details.items()
        }

    def _remarks(self) -> Iterator[str]:
        for model, row in self.details.items():
            for note in dict.fromkeys(score.note for score in row.values() if score.note):
                names = ", ".join(name for name, score in row.items() if score.note == note)
                where = "" if all(score.note == note for score in row.values()) else f" on {names}"
                yield f"{self.titles[model]}{where}: {note}."
        if any(score.near_misses for row in self.details.values() for score in row.values()):
            yield "A near miss is a pair that float64 separates and float32 does not."

    @property
    def table(self) -> TextTable:
        near_misses = {model: sum(row.values()) for model, row in self.near_misses.items()}
        header = ["Model", *self.pairs, "Total"]
        rows = [["Pairs", *map(str, self.pairs.values()), str(sum(self.pairs.values()))]]
        for model, row in self.scores.items():
            counts = [*row.values(), self.totals[model]]
            rows.append([self.titles[model], *("n/a" if count is None else str(count) for count in counts)])
        if any(near_misses.values()):
            for cells, extra in zip([header, *rows], ["Near misses", "", *map(str, near_misses.values())], strict=True):
                cells.append(extra)
        return TextTable(header, rows, list(self._remarks()))

    @property
    def text(self) -> str:
        return self.table.plain()

    def save(self, path: PathLike) -> None:
        """Write the table as .tex (booktabs), .csv or .md."""
        with working(path):
            self.table.save(path)

    def to_dict(self) -> dict[str, Any]:
        return {
            "pairs": dict(self.pairs),
            "scores": self.scores,
            "totals": self.totals,
            "near_misses": self.near_misses,
            "titles": dict(self.titles),
            "notes": list(self._remarks()),
        }

    def html_blocks(self) -> Iterator[str]:
        table = self.table
        yield html.headline("Pairs separated")
        yield html.table(table.header, table.rows, numeric=range(1, len(table.header)))
        yield from map(html.note, table.notes)


def _files_of(path: Path) -> list[Path]:
    """A folder without graph6 files may be one data set."""
    if not path.is_dir():
        return [path]
    files = [file for file in sorted(path.iterdir()) if file.name.lower().removesuffix(".gz").endswith(_PAIR_SUFFIXES)]
    return [file for file in files if not file.name.startswith(".")] or [path]


def _sources(data: Any) -> dict[str, Data]:
    if isinstance(data, Mapping):
        return {str(name): source for name, source in data.items()}
    paths = [data] if is_path(data) else data
    if not (isinstance(paths, list | tuple) and all(map(is_path, paths))):
        return {"pairs": data}
    sources: dict[str, Data] = {}
    for file in (file for path in paths for file in _files_of(Path(path).expanduser())):
        name = Path(file.name.removesuffix(".gz")).stem
        if name in sources:
            raise ExplorerError(f"{sources[name]} and {file} would both be the column {name!r}; rename one")
        sources[name] = file
    return sources


def _categories(data: Any, options: Options) -> dict[str, Graph]:
    """All are read before any is scored, so that a bad file is named at once."""
    categories = {}
    for name, source in _sources(data).items():
        graph = open_input(source, None, replace(options, changes={})).graph
        if graph.graph_count % 2:
            held = counted(graph.graph_count, "graph")
            raise ExplorerError(f"{graph.title or name}: it holds {held}, and pairs need an even number")
        categories[name] = graph
    if not categories:
        raise ExplorerError("score needs a file of pairs, or a folder of them")
    return categories


def _chosen_models(models: Any, shared: Mapping[str, Any]) -> dict[str, tuple[Model, Settings]]:
    chosen: dict[str, tuple[Model, Settings]] = {}
    for given in models if isinstance(models, list | tuple) else [models]:
        model, settings = model_and_settings(given, shared, FINE_DTYPE)
        model.check(settings)
        if isinstance(model, TableModel):
            raise ExplorerError(f"{model.title}: a table cannot be run on other graphs; use compare with --pairs")
        name = os.fspath(given) if is_path(given) else described(settings)
        if name in chosen and not is_path(given):
            name += f" ({len(chosen) + 1})"
        chosen[name] = model, settings
    if not chosen:
        raise ExplorerError("score needs a model")
    refuse_unused(shared, [settings for _, settings in chosen.values()], "no model")
    return chosen


def score(data: Any, models: Any = None, *, out: PathLike | None = None, **options: Any) -> ScoreResult:
    """Count the pairs of graphs that each model separates, in each of several categories.

    A built-in model is judged by its ideal partition, with as many layers as can help. Your own is run with the
    weights that it has, in float64, and the pairs that float32 would hide are counted as near misses.

    Parameters
    ----------
    data
        Files in which graphs 0 and 1, 2 and 3, and so on are the pairs; or a folder of such graph6 files; or a dict
        from names to collections in any form that `analyze` takes.
    models
        Models, as for `analyze`. A name may carry settings of its own, as in "gsn,pattern_size=3". By default
        wl, spd, gsn, subgraph and 3wl. `model` is another name for this.
    out
        A .tex, .csv or .md file to write the table to.
    **options
        The options that all commands share. Each model takes those that it has.

    Examples
    --------
    >>> import networkx as nx
    >>> triangles = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))
    >>> score({"rings": [nx.cycle_graph(6), triangles]}, ["gin", "spd"]).scores
    {'gin': {'rings': 0}, 'spd': {'rings': 1}}

    References
    ----------
    Wang and Zhang, "An empirical study of realized GNN expressiveness", ICML 2024.
    """
    model = options.pop("model", None)
    if model is not None and models is not None:
        raise ExplorerError("model and models set the same thing; give only one")
    given = next(each for each in (models, model, DEFAULT_MODELS) if each is not None)
    with working(out):
        if out is not None:
            check_suffix(out)
        parsed = parse_options("score", options)
        chosen = _chosen_models(given, parsed.changes)
        categories = _categories(data, parsed)
        titles = {name: described(settings) for name, (_, settings) in chosen.items()}
        if len(set(titles.values())) < len(titles):
            titles = {name: name for name in titles}
        details: dict[str, dict[str, Score]] = {name: {} for name in chosen}
        cells = [(name, category) for name in chosen for category in categories]
        for number, (name, category) in enumerate(cells):
            with progress.step(f"Scoring {titles[name]} on {category}", number / len(cells)):
                details[name][category] = score_pairs(Run(categories[category], chosen[name][1]))
        pairs = {name: graph.graph_count // 2 for name, graph in categories.items()}
        notes = [note for graph in categories.values() for note in graph.notes]
        result = ScoreResult(pairs, details, titles, notes)
        if out is not None:
            result.table.save(out)
            notes.append(f"Wrote {out}")
        return result
