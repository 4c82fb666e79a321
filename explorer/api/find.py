"""The smallest pair that a model confuses, and that another model or a count separates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from explorer.analysis.counterexample import LEVELS, Counterexample, Query, Search, described, find_counterexample
from explorer.analysis.counting import (
    CAVEAT,
    counting_queries,
    find_what_it_cannot_count,
    properties_named,
    verdict_in_words,
)
from explorer.analysis.run import Run
from explorer.analysis.scoring import FINE_DTYPE
from explorer.api.inputs import Data, open_input, working
from explorer.api.named_models import model_and_settings, refuse_unused
from explorer.api.options import as_list, checked_choice, checked_whole, parse_options
from explorer.api.result import Result
from explorer.errors import ExplorerError
from explorer.export import html
from explorer.export.notebook import layers_picture
from explorer.export.tables import TextTable
from explorer.files import PathLike
from explorer.formats import write_digraph6, write_graph6
from explorer.graph import Graph
from explorer.models import Model
from explorer.models.settings import STABLE
from explorer.workspace.document import Document, Drawing
from explorer.workspace.project import SUFFIX, is_project, save_project

_MIN_LAYERS_SHOWN = 3
_MAX_EDGES_PRINTED = 30
#: A document, and what to look at in it.
Project = tuple[Document, dict[str, Any]]


@dataclass(frozen=True, repr=False, eq=False)
class FindResult(Result):
    #: The search as the analysis made it, for the window.
    details: Search
    notes: Sequence[str]
    #: The user's own modules are known by their names only while they are held.
    _models: Sequence[Model]

    @property
    def graphs(self) -> tuple[Graph, Graph] | None:
        """The pair, or None if there is none. Two nodes of one graph give that graph twice."""
        found = self.details.found
        return None if found is None else (found.graphs[0], found.graphs[-1])

    @property
    def nodes(self) -> tuple[int, int] | None:
        """In a search for nodes, the index of each in its graph."""
        return None if self.details.found is None else self.details.found.nodes

    @property
    def graph6(self) -> list[str] | None:
        return None if self.graphs is None else [_graph6(graph) for graph in self.graphs]

    @property
    def counts(self) -> list[float] | None:
        """In a search for a property, its value for each of the two."""
        return None if self.details.found is None else self.details.found.counts

    @property
    def smallest(self) -> bool:
        """Whether no pair has fewer nodes."""
        return self.details.is_smallest

    @property
    def text(self) -> str:
        lines = [self.details.headline()]
        if self.details.found is not None:
            for side, graph in zip("AB", self.details.found.graphs, strict=False):
                lines += _graph_lines(side, graph)
        return "\n".join([*lines, self.details.coverage()])

    def to_dict(self) -> dict[str, Any]:
        search = self.details
        data: dict[str, Any] = {"graph6": self.graph6, "complete_to": search.complete_to, "smallest": self.smallest}
        if search.found is not None and self.graphs is not None:
            data["nodes"] = None if self.nodes is None else list(self.nodes)
            data["source"] = search.found.source
            data["colours"] = [_colours(graph) for graph in self.graphs] if self.graphs[0].default_features else None
        if self.counts is not None:
            data["counts"] = self.counts
        data["text"] = f"{search.headline()} {search.coverage()}"
        return data

    def html_blocks(self) -> Iterator[str]:
        yield html.headline(self.details.headline())
        found = self.details.found
        if found is not None:
            run = Run(found.graph, found.query.fails)
            yield html.paragraph(f"As {run.label} sees them:")
            yield layers_picture(run, run.depth, found.items if found.nodes else ())
        yield html.paragraph(self.details.coverage())


@dataclass(frozen=True, repr=False, eq=False)
class CountingResult(Result):
    """What a model cannot count."""

    #: For each property by its name, and each level, the search for a pair.
    cells: dict[str, dict[str, FindResult]]
    notes: Sequence[str]

    @property
    def cannot(self) -> dict[str, dict[str, bool]]:
        """Whether a pair proves that it cannot. False says only that none was found."""
        return {
            name: {level: cell.graphs is not None for level, cell in row.items()} for name, row in self.cells.items()
        }

    @property
    def searches(self) -> list[list[Search]]:
        return [[cell.details for cell in row.values()] for row in self.cells.values()]

    @property
    def table(self) -> TextTable:
        rows = self.searches
        header = [described(rows[0][0].query.fails), *(f"Of each {search.query.level}" for search in rows[0])]
        cells = [[row[0].query.goal, *map(verdict_in_words, row)] for row in rows]
        return TextTable(header, cells, [f"{CAVEAT} The library's hard pairs were tried too, where not too dense."])

    def _proofs(self) -> Iterator[str]:
        for name, row in self.cells.items():
            for level, cell in row.items():
                if cell.graph6 is not None and cell.counts is not None:
                    nodes = "" if cell.nodes is None else f", nodes {cell.nodes[0]} and {cell.nodes[1]}"
                    counts = " and ".join(f"{count:g}" for count in cell.counts)
                    yield f"  {name}, {level}: {' '.join(cell.graph6)}{nodes}: {counts}"

    @property
    def text(self) -> str:
        proofs = list(self._proofs())
        if proofs:
            proofs.insert(0, "The pairs, in graph6, with their counts:")
        return "\n".join([self.table.plain(), *proofs])

    def to_dict(self) -> dict[str, Any]:
        cells = {name: {level: cell.to_dict() for level, cell in row.items()} for name, row in self.cells.items()}
        return {"cannot": self.cannot, "properties": cells}

    def html_blocks(self) -> Iterator[str]:
        table = self.table
        yield html.headline("What can it count?")
        yield html.table(table.header, table.rows)
        yield from map(html.note, table.notes)
        yield html.folded("The pairs, in graph6, with their counts", *map(html.paragraph, self._proofs()))


def _graph6(graph: Graph) -> str:
    write = write_digraph6 if graph.directed else write_graph6
    return "".join(write(graph, [])).strip()


def _colours(graph: Graph) -> list[str | None] | None:
    """Each node's colour or label, where the graph has one."""
    return graph.node_data[graph.default_features[0]].texts() if graph.default_features else None


def _graph_lines(side: str, graph: Graph) -> list[str]:
    lines = [f"  {side}: {_graph6(graph)}"]
    if graph.edge_count <= _MAX_EDGES_PRINTED:
        edges = [f"{graph.names[u]}-{graph.names[v]}" for u, v in zip(graph.sources, graph.targets, strict=True)]
        lines[0] += f"  edges: {' '.join(edges) or 'none'}"
    colours = _colours(graph)
    if colours:
        lines.append(f"     colours: {' '.join(colour or '-' for colour in colours)}")
    return lines


def project_of(found: Counterexample) -> Project:
    """The pair under the model that fails on it, so that it opens with its explanation."""
    run = Run(found.graph, found.query.fails)
    settings = run.settings
    # Regular graphs are stable at once, and a collision at layer 0 shows nothing.
    if settings.layers == STABLE and run.refinement.only_splits and run.depth < _MIN_LAYERS_SHOWN:
        settings = settings.changed(layers=_MIN_LAYERS_SHOWN)
    state = {"selection": list(found.items) if found.nodes else [], "workspace": "Explore"}
    return Document(tuple(map(Drawing.of, found.graphs)), settings), state


def find(
    data: Data = None,
    *,
    separates: Any = None,
    fails: Any,
    counts: str | Sequence[str] | None = None,
    level: str | None = None,
    colours: int = 1,
    connected: bool = False,
    out: PathLike | None = None,
    **options: Any,
) -> FindResult | CountingResult:
    """Find the smallest two graphs, or nodes, that a model confuses and another model, or a count, separates.

    Every graph of up to seven nodes is tried, then the library's hard pairs, then `data`.

    Parameters
    ----------
    data
        A collection of more graphs to search.
    separates, fails
        The two models, as for `analyze`. A name may carry settings of its own, as in "gin,layers=2".
    counts
        In place of `separates`, a property in which the two must differ: "cycle:K", "clique:K", "cut-vertex",
        "cut-edge", or a pattern by its edges, as in "pattern:a-b,b-c,c-a,c-d". A list, or "all", gives a table.
    level
        "graph" (the default) or "node". A table has both by default.
    colours
        Paint the small graphs in every way with up to so many colours.
    connected
        Search only connected graphs.
    out
        A .gnnx project to save the pair in.
    **options
        The options that all commands share, for both models.

    Examples
    --------
    >>> first, second = find(separates="3wl", fails="wl").graphs
    >>> first.node_count, second.node_count
    (6, 6)
    >>> sorted(find(fails="gin", counts="triangles").counts)
    [0, 2]

    References
    ----------
    Read and Wilson, "An Atlas of Graphs", 1998.
    """
    colours = checked_whole("colours", options.pop("colors", colours))
    names = [str(name) for name in as_list(counts)]
    if (separates is None) == (not names):
        raise ExplorerError("find needs either --separates MODEL or --counts PROPERTY")
    labels = properties_named(names)
    is_table = len(labels) > 1
    levels = list(LEVELS) if is_table else ["graph"]
    if level is not None:
        levels = [checked_choice("level", level, LEVELS)]
    with working(out):
        parsed = parse_options("find", options)
        if parsed.model is not None:
            raise ExplorerError("find takes its models from --separates and --not")
        # A count that the default precision hides would pass for one that the model cannot make.
        weaker, weaker_settings = model_and_settings(fails, parsed.changes, FINE_DTYPE if labels else None)
        if labels:
            models = [weaker]
            refuse_unused(parsed.changes, [weaker_settings], "no model")
            queries = counting_queries(weaker_settings, labels, levels, colours, connected)
        else:
            stronger, stronger_settings = model_and_settings(separates, parsed.changes)
            models = [stronger, weaker]
            refuse_unused(parsed.changes, [stronger_settings, weaker_settings], "neither model")
            queries = [Query(stronger_settings, weaker_settings, levels[0], colours, connected)]
        if out is not None and is_table:
            raise ExplorerError("--out saves one pair; give --counts one property")
        if out is not None and not is_project(out):
            raise ExplorerError(f"{out}: a project's name must end in {SUFFIX}")

        collection = None if data is None else open_input(data, None, parsed).graph
        notes = [] if collection is None else list(collection.notes)
        if is_table:
            results = (FindResult(search, (), models) for search in find_what_it_cannot_count(queries, collection))
            return CountingResult({label.name: {each: next(results) for each in levels} for label in labels}, notes)
        search = find_counterexample(queries[0], collection)
        if out is not None and search.found is not None:
            document, state = project_of(search.found)
            save_project(document, out, state)
            notes.append(f"Wrote {out}")
        return FindResult(search, notes, models)
