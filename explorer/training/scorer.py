"""Scores candidate edges: the model embeds the nodes over message edges only, and a decoder compares two of them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from explorer.analysis.run import Run
from explorer.arrays import Array, class_count
from explorer.models.builtin.relation_weights import Groups
from explorer.models.runtime.network import Network, to_numpy
from explorer.models.runtime.weights import WeightInit
from explorer.models.settings import LEARNED_INPUTS
from explorer.training.learner import dropout, mean_and_spread, require_finite, tie_within_classes
from explorer.training.plan import DECODERS, MANY_NODES
from explorer.training.queries import Queries
from explorer.training.splits import EdgeSplit, edge_relations

if TYPE_CHECKING:
    from torch import Tensor

#: A small graph is soon learned by heart. A large one is not, and much dropout keeps it from being learned at all.
_DROPOUT = 0.4
_DROPOUT_FOR_MANY = 0.05
#: For each relation, what is added to the score of an edge from a node to itself. A product of two rows favours
#: nodes that are alike, and none is more like the query's node than that node, which is seldom the answer.
LOOP_SCORES = "decoder.loops"


def trained_decoder(run: Run) -> str | None:
    """The decoder that the run's weights were trained with, if they were trained on links."""
    arrays = {} if run.settings.trained is None else run.settings.trained.arrays
    return next((name for name in DECODERS if f"decoder.{name}" in arrays), None)


def decoder_weights(run: Run, decoder: str, inputs: int) -> dict[str, Array]:
    relations = max(class_count(edge_relations(run.graph)), 1)
    width = 2 * max(run.settings.width, 8)
    init = WeightInit(run.settings.seed, 0, inputs, width, False)
    init.linear("decoder.project", inputs, width)
    if decoder == "bilinear":
        init.matrices("decoder.bilinear", relations, width, width, gain=width**-0.5)
    else:
        init.normal(f"decoder.{decoder}", relations, width, spread=width**-0.5)
    return {**init.arrays, LOOP_SCORES: np.zeros(relations)}


class LinkScorer:
    """Every stage of the split has a network over its own message edges, and all share `weights`."""

    def __init__(self, run: Run, split: EdgeSplit, decoder: str) -> None:
        import torch

        self.run = run
        self.split = split
        self.decoder = decoder
        self._dropout = _DROPOUT_FOR_MANY if run.graph.node_count > MANY_NODES else _DROPOUT
        self._networks: dict[tuple[str, int], Network] = {}
        self._inputs: dict[tuple[str, int], Tensor] = {}
        self._classes: dict[str, Array] = {}
        self.weights = run.network.weights.copy()
        if f"decoder.{decoder}" not in self.weights:
            with torch.no_grad():
                drawn = decoder_weights(run, decoder, self._states("train", 0, None).shape[1])
            self.weights.update({name: run.network.tensor(values) for name, values in drawn.items()})

    def network(self, stage: str, fold: int = 0) -> Network:
        if (stage, fold) not in self._networks:
            run = self.run
            # Edges are withheld before `prepare`, so that no feature it computes, such as a walk count, sees them.
            arcs = run.structure.take_arcs(np.isin(run.structure.edges, self.split.messages(stage, fold)))
            network = Network(run.torch_model, run.model.prepare(arcs, run.settings), run.settings, run.depth)
            network.weights = self.weights
            self._networks[stage, fold] = network
            self._inputs[stage, fold] = network.tensor(network.structure.input_rows(np.arange(arcs.node_count)))
        return self._networks[stage, fold]

    def classes(self, stage: str) -> Array | None:
        """The ideal partition over the stage's message edges; None where learned or random inputs set all apart."""
        run = self.run
        if LEARNED_INPUTS in self.weights or run.model.verdict_for(run.settings) == "statistical":
            return None
        if stage not in self._classes:
            self._classes[stage] = run.exact_model.refine(self.network(stage).structure, run.settings).ideal(run.depth)
        return self._classes[stage]

    def _states(self, stage: str, fold: int, random: np.random.Generator | None) -> Tensor:
        import torch

        network = self.network(stage, fold)
        x = self._inputs[stage, fold]
        learned = self.weights.get(LEARNED_INPUTS)
        if learned is not None:
            learned = learned if random is None else dropout(learned, self._dropout, random)
            x = torch.cat([learned, x[:, learned.shape[1] :]], 1)
        h = network.model.full_forward(network, x)
        mean, spread = mean_and_spread(h)
        # Layers blur what tells one node from the next, so the decoder sees a learned input directly as well.
        return (h - mean) / spread if learned is None else torch.cat([(h - mean) / spread, learned], 1)

    def embed(self, stage: str, fold: int = 0, random: np.random.Generator | None = None) -> Tensor:
        """A row for each node. `random` turns dropout on."""
        from torch.nn.functional import linear

        rows = linear(
            self._states(stage, fold, random), *(self.weights[f"decoder.project.{name}"] for name in ("weight", "bias"))
        )
        return rows if random is None else dropout(rows, self._dropout, random)

    def ask(self, rows: Tensor, queries: Queries) -> Tensor:
        """A vector for each query, whose product with a candidate's row is the score h_uᵀ W_r h_v."""
        import torch

        network = self.run.network
        weights = self.weights[f"decoder.{self.decoder}"]
        anchors = rows.index_select(0, network.indices(queries.anchors))
        if self.decoder == "bilinear":
            both = torch.cat([weights, weights.transpose(2, 3)])
            if not self.run.graph.directed:
                both = (weights + weights.transpose(2, 3)) / 2
            return Groups(network, queries.relations + len(weights) * queries.backward).transform(anchors, both)
        relations = weights.index_select(0, network.indices(queries.relations))
        if self.decoder == "distmult":
            return anchors * relations
        # ComplEx multiplies the head by the relation, or the tail by its conjugate. An undirected relation is real.
        # The product below is (a + bi)(c + di).
        a, b = anchors.chunk(2, 1)
        c, d = relations.chunk(2, 1)
        direction = np.where(queries.backward, -1.0, 1.0) if self.run.graph.directed else np.zeros(len(queries))
        d = d * network.tensor(direction[:, None])
        return torch.cat([a * c - b * d, a * d + b * c], 1)

    def loop_scores(self, queries: Queries) -> Tensor:
        """What each query adds to the score of its own node. Weights that were saved without the term add nothing."""
        network = self.run.network
        if LOOP_SCORES not in self.weights:
            return network.tensor(np.zeros(len(queries)))
        return self.weights[LOOP_SCORES].index_select(0, network.indices(queries.relations))

    def scoring(self, stage: str) -> Callable[[Queries], Array]:
        """Gives the score of every node as the answer to each query."""
        rows = tie_within_classes(self.embed(stage), self.classes(stage))

        def score(queries: Queries) -> Array:
            scores = to_numpy(require_finite(self.ask(rows, queries) @ rows.T))
            scores[np.arange(len(queries)), queries.anchors] += to_numpy(require_finite(self.loop_scores(queries)))
            return scores

        return score


def tied_for_all_weights(classes: Array, queries: Queries) -> Array:
    """Queries × nodes: whether the node must get the answer's score. The query's own node has a term of its own."""
    is_anchor = np.arange(len(classes)) == queries.anchors[:, None]
    is_loop = queries.answers == queries.anchors
    return (classes == classes[queries.answers, None]) & (is_anchor == is_loop[:, None])
