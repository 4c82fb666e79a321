"""The audit of a split of triples or edges: how much of the test set the training set gives away."""

from dataclasses import dataclass

import numpy as np

from explorer.analysis.audit.leakage import LinkLeaks, find_link_leaks, leak_sentence, merged_test_edges
from explorer.analysis.splits import chosen_split
from explorer.errors import ExplorerError
from explorer.graph import Graph
from explorer.graph.splits import SPLIT, STAGES
from explorer.prose import counted, listed

_FEW_LEAKS = 0.05
#: What to do about each kind of leak.
_ADVICE = {
    "repeated": "drop the repeated ones from the test set",
    "reversed": "report the score without the reversed ones too",
    "inverse": "keep each one with its inverse in the split",
    "unseen": "score the unseen ones apart, since only features of their ends could rank them",
}


@dataclass(frozen=True)
class LinkAudit:
    title: str
    #: "triple" or "edge".
    noun: str
    leaks: LinkLeaks
    notes: tuple[str, ...]

    def summary(self) -> tuple[str, str, str]:
        """What limits a score on this split, by how much, and what to change."""
        counts = self.leaks.counts()
        masks = self.leaks.masks
        found = leak_sentence(counts, self.noun)
        if found is None:
            return (
                "Nothing in this split gives its test set away.",
                f"None of the {counted(counts['test'], f'test {self.noun}')} is repeated, reversed or unseen.",
                "The split needs no change.",
            )
        given_away = float(np.mean(masks["repeated"] | masks["reversed"] | masks["inverse"]))
        if (np.sum(list(masks.values()), axis=0) > 1).any():
            found += " These groups overlap."
        limits = []
        if given_away:
            limits.append(f"{given_away:.1%} of its test {self.noun}s can be looked up in training")
        if counts["unseen"]:
            whose = "" if given_away else f" of its test {self.noun}s"
            limits.append(f"{masks['unseen'].mean():.1%}{whose} have an end that training knows nothing of")
        changes = "; ".join(advice for kind, advice in _ADVICE.items() if counts[kind])
        opening = "What limits a score on this data is its split"
        if self.leaks.is_clean.mean() > 1 - _FEW_LEAKS:
            opening = "The split hardly limits a score on this data"
        return f"{opening}: {listed(limits)}.", found, f"{changes.capitalize()}."

    def by_relation(self, graph: Graph) -> list[tuple[str, list[int]]]:
        """Each relation with its test triples and those of each kind of leak. The leakiest come first."""
        if graph.relations is None:
            return []
        relations = graph.relations.take(self.leaks.test)
        rows = []
        for code in np.unique(relations.values).tolist():
            chosen = relations.values == code
            counts = [int(chosen.sum()), *(int((mask & chosen).sum()) for mask in self.leaks.masks.values())]
            rows.append((relations.text(int(chosen.argmax())) or "", counts))
        return sorted(rows, key=lambda row: (-sum(row[1][1:]), -row[1][0], row[0]))


def has_edge_split(graph: Graph) -> bool:
    return chosen_split(graph.edge_data, None) is not None or len(merged_test_edges(graph)) > 0


def audit_links(graph: Graph, split: str | int | None = None) -> LinkAudit:
    """Test edges that reading merged into an earlier split count as test edges again."""
    notes = list(graph.notes)
    if split in (None, SPLIT) and chosen_split(graph.edge_data, None) is None:
        stages = {"train": np.arange(graph.edge_count)}  # every held-out edge was merged into a training edge
    else:
        given = chosen_split(graph.edge_data, split)
        if given is None:
            raise ExplorerError("an audit of links needs the data's own split")
        stages = given.of(np.arange(graph.edge_count))
    no_edges = np.zeros(0, dtype=np.int64)
    train = stages.get("train", no_edges)
    held_out = {stage: np.union1d(stages.get(stage, no_edges), merged_test_edges(graph, stage)) for stage in STAGES[1:]}
    test = held_out["test"]
    if not len(test):
        test = held_out["valid"]
        notes.append("There is no test set, so the validation set is audited.")
    if not len(test):
        raise ExplorerError("the split of the edges holds none out")
    noun = "edge" if graph.relations is None else "triple"
    return LinkAudit(graph.title, noun, find_link_leaks(graph, train, test), tuple(notes))
