"""One edge's way through link prediction, with the run's present weights."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from explorer.analysis.run import Run
from explorer.arrays import Array
from explorer.graph.splits import SPLIT
from explorer.training import metrics
from explorer.training.plan import Plan
from explorer.training.queries import KnownEdges, Queries
from explorer.training.record import record_of
from explorer.training.scorer import LinkScorer, tied_for_all_weights, trained_decoder
from explorer.training.splits import edge_split_name, split_edges


@dataclass(frozen=True)
class Corruption:
    """The nodes that may and may not replace a supervision edge's tail."""

    negatives: Array
    #: Tails of training edges with the same head and relation.
    rejected: Array
    #: The negatives that are true after all, in the validation or test edges.
    hidden: Array


@dataclass(frozen=True)
class Ranking:
    """A held-out edge's tail among the candidates."""

    scores: Array
    #: The answer and its rivals, best first.
    candidates: Array
    #: The other true tails, which are left out.
    filtered: Array
    beaten_by: int
    tied_with: int
    #: The rivals in the answer's ideal class, which tie with it for all weights.
    forced: Array
    #: The ideal partition over the message edges.
    classes: Array

    @property
    def rank(self) -> float:
        return float(metrics.realistic_ranks(np.array(self.beaten_by), np.array(self.tied_with)))


class Walkthrough:
    def __init__(self, run: Run) -> None:
        self.run = run
        record = record_of(run.settings)
        # The held-out edges must be those that the weights never saw.
        is_first_release = record is not None and record.has_lenient_filter
        name = edge_split_name(run.graph, None) if record is None else record.split or SPLIT
        self.split = split_edges(run.graph, run.settings.seed, name, relations_apart=is_first_release)
        self.decoder = trained_decoder(run) or Plan.decoder
        self._known = KnownEdges(run.graph, np.arange(run.graph.edge_count))

    @cached_property
    def scorer(self) -> LinkScorer:
        return LinkScorer(self.run, self.split, self.decoder)

    def _query(self, edge: int) -> Queries:
        return Queries.of(self.run.graph, np.array([edge])).take(slice(1))

    def _other_tails(self, edge: int, wrong: Array) -> Array:
        return np.setdiff1d(np.flatnonzero(~wrong), [self.run.graph.targets[edge]])

    def corruption(self, edge: int) -> Corruption:
        allowed = KnownEdges(self.run.graph, self.split.train).wrong(self._query(edge))[0]
        rejected = self._other_tails(edge, allowed)
        allowed[self.run.graph.sources[edge]] = False  # the head is never drawn, since training always scores it
        hidden = allowed & ~self._known.wrong(self._query(edge))[0]
        return Corruption(np.flatnonzero(allowed), rejected, np.flatnonzero(hidden))

    def scores(self, stage: str, edge: int) -> Array:
        """Of every node as the edge's tail, with messages over the stage's message edges."""
        import torch

        with torch.no_grad():
            return self.scorer.scoring(stage)(self._query(edge))[0]

    def ranking(self, stage: str, edge: int) -> Ranking:
        scores = self.scores(stage, edge)
        answer = int(self.run.graph.targets[edge])
        wrong = self._known.wrong(self._query(edge))
        beaten_by, tied_with = metrics.standing(scores[None], np.array([answer]), wrong, self.run.settings.tolerance)
        rivals = np.flatnonzero(wrong[0])
        classes = self.scorer.classes(stage)
        classes = np.arange(len(scores)) if classes is None else classes
        candidates = np.append(answer, rivals)
        order = np.argsort(-scores[candidates], kind="stable")
        forced = rivals[tied_for_all_weights(classes, self._query(edge))[0, rivals]]
        return Ranking(
            scores,
            candidates[order],
            self._other_tails(edge, wrong[0]),
            int(beaten_by[0]),
            int(tied_with[0]),
            forced,
            classes,
        )


@lru_cache(maxsize=1)
def walkthrough(run: Run) -> Walkthrough:
    """Remembered, since every step of the view asks again."""
    return Walkthrough(run)
