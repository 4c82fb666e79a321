"""Link prediction: the loss over corrupted edges, and filtered ranking."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from explorer import progress
from explorer.analysis.audit.leakage import LinkLeaks, find_link_leaks, merged_test_edges
from explorer.analysis.audit.links import audit_links
from explorer.analysis.run import Run
from explorer.analysis.splits import RANDOM
from explorer.arrays import Array
from explorer.errors import ExplorerError
from explorer.graph import Graph
from explorer.models import Settings
from explorer.models.runtime.network import Network, to_numpy
from explorer.models.settings import LEARNED_INPUTS, STABLE, TrainedWeights
from explorer.training import metrics
from explorer.training.learner import Learner, Table, TrainingSetUp
from explorer.training.marked_pairs import marks_pairs
from explorer.training.memory import sized_run
from explorer.training.metrics import Scores
from explorer.training.plan import DECODERS, Plan
from explorer.training.queries import KnownEdges, Queries
from explorer.training.record import CLEAN, STANDARD_FILTER
from explorer.training.scorer import LOOP_SCORES, LinkScorer, tied_for_all_weights
from explorer.training.splits import edge_split_name, split_edges, stream

if TYPE_CHECKING:
    from torch import Tensor

#: The most scores in one table of queries × candidates.
_MAX_SCORES_AT_ONCE = 8_000_000
#: How much more the negatives that score high count; 0 would weight them evenly (Sun et al., 2019).
_ADVERSARIAL_TEMPERATURE = 0.3
#: Learned inputs start small and learn fast, or on a sparse graph their seeded noise outlasts the training.
_INPUT_SPREAD = 0.1
_INPUT_PACE = 10.0
#: A loop's term is one number that must outweigh a sum of many, so it learns faster still.
_LOOP_PACE = 20.0


def link_loss(positive: Tensor, negatives: Tensor, wrong: Tensor) -> Tensor:
    """softplus(−f⁺) + softplus(f⁻), averaged over the positives that have a negative.

    Each negative counts by the softmax of its score, since most corruptions are too easy to teach anything.
    """
    from torch.nn.functional import softplus

    usable = wrong.any(1)
    shares = (_ADVERSARIAL_TEMPERATURE * negatives.detach()).masked_fill(~wrong, -1e30).softmax(1)
    losses = softplus(-positive) + (shares * softplus(negatives)).sum(1)
    return (losses * usable).sum() / usable.sum().clamp(min=1)


class Links(Learner):
    metric = "mrr"

    def __init__(self, scorer: LinkScorer, own_leaks: LinkLeaks | None = None) -> None:
        """`own_leaks` are those of the data's own test set, where repeats were taken out of it."""
        self._scorer = scorer
        self._own_leaks = own_leaks
        self.weights = scorer.weights
        for weight in self.weights.values():
            weight.requires_grad_()
        graph = scorer.run.graph
        split = scorer.split
        seed = scorer.run.settings.seed
        self._random = stream(seed, "negatives")
        self._trained_on = KnownEdges(graph, split.train)
        self._all = KnownEdges(graph, np.arange(graph.edge_count))
        # The curves are filtered by every split, but what chooses the epoch must not know the test edges.
        self._before_test = KnownEdges(graph, split.messages("test"))
        self._supervision = [Queries.of(graph, edges) for edges in split.supervision]
        self._batch = max(1, _MAX_SCORES_AT_ONCE // graph.node_count)
        edges = {"train": split.train, "valid": split.valid, "test": split.test}
        self.sizes = {stage: len(edges[stage]) for stage in edges if len(edges[stage])}
        self._queries = {stage: Queries.of(graph, split.scored(stage)) for stage in self.sizes}
        self._leaks = find_link_leaks(graph, split.train, split.scored(list(self.sizes)[-1]))
        self._result_ranks = np.zeros((2, 0))
        # A large graph's curves come from a sample of the queries. The result never does.
        sampled_stages = ["train", "valid"] if len(split.test) else ["train"]
        for stage in sampled_stages:
            chosen = stream(seed, stage).permutation(len(self._queries[stage]))[: max(self._batch, 500)]
            self._queries[stage] = self._queries[stage].take(np.sort(chosen))

    def loss(self, epoch: int) -> Tensor:
        """The negatives of a query are a sample of the nodes that all queries share, and its own node."""
        import torch

        scorer = self._scorer
        fold = epoch % len(self._supervision)
        network = scorer.run.network
        queries = self._supervision[fold]
        candidates = self._random.permutation(scorer.run.graph.node_count)[
            : max(16, _MAX_SCORES_AT_ONCE // len(queries))
        ]
        rows = scorer.embed("train", fold, self._random)
        asked = scorer.ask(rows, queries)

        def rows_of(nodes: Array) -> Tensor:
            return rows.index_select(0, network.indices(nodes))

        loop_scores = scorer.loop_scores(queries)
        is_loop = network.tensor(queries.answers == queries.anchors)
        positive = (asked * rows_of(queries.answers)).sum(1) + is_loop * loop_scores
        own_node = (asked * rows_of(queries.anchors)).sum(1) + loop_scores
        negatives = torch.column_stack([asked @ rows_of(candidates).T, own_node])
        sampled = self._trained_on.wrong(queries, candidates) & (candidates != queries.anchors[:, None])
        wrong = np.column_stack([sampled, ~self._trained_on.has_loop(queries)])
        return link_loss(positive, negatives, torch.from_numpy(wrong).to(network.device))

    def pace(self, weight: str) -> float:
        return {LEARNED_INPUTS: _INPUT_PACE, LOOP_SCORES: _LOOP_PACE}.get(weight, 1.0)

    def _rank_counts(self, stage: str, score: Callable[[Queries], Array], known: KnownEdges) -> tuple[Array, Array]:
        """For each query, how many wrong answers beat the true one, and how many tie with it."""
        queries = self._queries[stage]
        tolerance = self._scorer.run.settings.tolerance
        found = []
        for start in range(0, len(queries), self._batch):
            progress.report("Ranking candidates")
            batch = queries.take(slice(start, start + self._batch))
            found.append(metrics.standing(score(batch), batch.answers, known.wrong(batch), tolerance))
        beaten_by, tied_with = np.hstack(found)
        return beaten_by, tied_with

    def scores(self, splits: Sequence[str]) -> dict[str, Scores]:
        found = {}
        for stage in splits:
            score = self._scorer.scoring(stage)
            found[stage] = metrics.ranking_scores(*self._rank_counts(stage, score, self._all))
            if stage == "valid":
                blind = metrics.ranking_scores(*self._rank_counts(stage, score, self._before_test))
                found[stage]["merit"] = blind["mrr"]
        return found

    def ceilings(self, split: str) -> Scores:
        """The true answer at best ties with the rest of its class."""
        classes = self._scorer.classes(split)
        if classes is None:
            return {}
        counts = self._rank_counts(split, lambda batch: tied_for_all_weights(classes, batch).astype(float), self._all)
        return metrics.ranking_scores(*counts)

    def merit(self, scores: dict[str, Scores]) -> tuple[float, ...]:
        """Without test edges the validation edges give the result, so they must not choose."""
        return (scores["valid"]["merit"] if "test" in self.sizes else 0.0,)

    def result(self, first: dict[str, Scores]) -> Scores:
        stage = list(self.sizes)[-1]
        beaten_by, tied_with = self._rank_counts(stage, self._scorer.scoring(stage), self._all)
        self._result_ranks = np.stack([beaten_by, tied_with])
        tails = slice(len(beaten_by) // 2)
        return {
            **metrics.ranking_scores(beaten_by, tied_with),
            "mrr_optimistic": float(np.mean(1 / (beaten_by + 1))),
            "mrr_pessimistic": float(np.mean(1 / (beaten_by + tied_with + 1))),
            "mrr_tails": metrics.ranking_scores(beaten_by[tails], tied_with[tails])["mrr"],
        }

    def leak_counts(self) -> dict[str, int]:
        return (self._own_leaks or self._leaks).counts()

    def leak_scores(self) -> dict[str, Scores]:
        """From the ranks that `result` found. Each edge has two queries."""
        if self._own_leaks is not None and self._own_leaks.masks["repeated"].all():
            return {}  # other edges were scored in their place
        groups = {CLEAN: self._leaks.is_clean, **self._leaks.masks}
        return {
            kind: metrics.ranking_scores(*self._result_ranks[:, np.tile(mask, 2)])
            for kind, mask in groups.items()
            if mask.any()
        }

    def predictions(self) -> Table:
        """A row for each query that `result` scores."""
        graph = self._scorer.run.graph
        stage = list(self.sizes)[-1]
        edges = self._scorer.split.scored(stage)
        queries = self._queries[stage]
        ranks = metrics.realistic_ranks(*self._rank_counts(stage, self._scorer.scoring(stage), self._all))
        batches = [queries.take(slice(start, start + self._batch)) for start in range(0, len(queries), self._batch)]
        rivals = np.concatenate([self._all.wrong(batch).sum(axis=1) for batch in batches])
        relations = [""] * len(edges) if graph.relations is None else graph.relations.take(edges).texts()
        return {
            "head": [graph.names[node] for node in graph.sources[edges]] * 2,
            "relation": [relation or "" for relation in relations] * 2,
            "tail": [graph.names[node] for node in graph.targets[edges]] * 2,
            "asked": ["tail"] * len(edges) + ["head"] * len(edges),
            "rank": [int(rank) if rank.is_integer() else rank for rank in ranks.tolist()],
            "candidates": (rivals + 1).tolist(),
        }


def _learning_inputs(graph: Graph, settings: Settings) -> Settings:
    """Seeded weights with a seeded row of input for each node."""
    inputs = {
        LEARNED_INPUTS: stream(settings.seed, "inputs").normal(0, _INPUT_SPREAD, (graph.node_count, settings.width))
    }
    run = Run(graph, settings.changed(trained=TrainedWeights(inputs)))
    layers = Network(run.torch_model, run.prepared, settings, run.depth).weights
    return settings.changed(
        trained=TrainedWeights({name: to_numpy(weight) for name, weight in layers.items()} | inputs)
    )


def set_up_link_task(graph: Graph, settings: Settings, plan: Plan) -> TrainingSetUp:
    if settings.layers == STABLE:
        raise ExplorerError("link prediction needs a number of layers, not 'stable'")
    split_name = edge_split_name(graph, plan.split)
    split = split_edges(graph, settings.seed, split_name)
    if plan.inverses and graph.directed and settings.direction == "incoming":
        settings = settings.changed(inverses=True)
    run = sized_run(graph, settings if settings.features is not None else _learning_inputs(graph, settings))
    scorer = LinkScorer(run, split, plan.decoder)
    notes = list(split.notes)
    if not len(split.test):
        notes.append("There are no test edges, so the last epoch is kept and scored on the validation edges.")
    if marks_pairs(run):
        notes.append(
            f"Every node is a candidate, so {run.label} embeds each node once and does not mark the query's node, "
            "as its verdict on two links does. The task pair does mark it."
        )
    has_repeats = split_name != RANDOM and len(merged_test_edges(graph)) > 0
    own_leaks = audit_links(graph, plan.split).leaks if has_repeats else None
    goal = f"predict links, with {DECODERS[plan.decoder]} as its decoder"
    return TrainingSetUp(
        settings,
        [Links(scorer, own_leaks)],
        goal,
        [*notes, *run.notes],
        learned_inputs=settings.features is None,
        filter=STANDARD_FILTER,
        split=split_name,
    )
