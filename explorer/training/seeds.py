"""One training run for each of several seeds, and the mean and spread of their scores."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import stdev
from typing import Any

from explorer.errors import ExplorerError
from explorer.graph import Graph
from explorer.models import Settings
from explorer.prose import listed
from explorer.training.learner import Table
from explorer.training.loop import fit, mean_leak_scores, mean_scores, stacked
from explorer.training.metrics import Scores
from explorer.training.plan import Plan
from explorer.training.record import CLEAN, TrainingRecord, TrainingTask
from explorer.training.report import bound_text, leak_score_sentence, leaks, metric_title, outcome, score_text

MAX_SEEDS = 1000
_INJECTIVE_TITLES = {"classes_after": "actual classes", "classes_ideal": "ideal classes"}


@dataclass(frozen=True)
class SeededRuns:
    #: The first seed's trained settings. The other seeds' weights are not kept.
    first: Settings
    records: dict[int, TrainingRecord]
    #: Empty unless they were asked for.
    predictions: Table

    @property
    def record(self) -> TrainingRecord:
        """The first seed's."""
        return self.records[self.first.seed]

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for record in self.records.values() for note in record.notes))

    @property
    def means(self) -> Scores:
        return mean_scores([record.result for record in self.records.values()])

    @property
    def spreads(self) -> Scores:
        """The sample standard deviation of each score, which needs two seeds."""
        return {name: stdev(record.result[name] for record in self.records.values()) for name in self.means}

    @property
    def ceilings(self) -> Scores:
        return mean_scores([record.ceilings[record.result_split] for record in self.records.values()])

    @property
    def leak_scores(self) -> dict[str, Scores]:
        """As in a record, but means over the seeds."""
        return mean_leak_scores([record.leak_scores or {} for record in self.records.values()])

    def leak_sentences(self) -> list[str]:
        if len(self.records) == 1:
            return leaks(self.record)
        first = [f"Seed {self.first.seed}. {text}" for text in leaks(self.record)]
        if CLEAN not in self.leak_scores:
            return first
        mean = leak_score_sentence(self.record, self.leak_scores, self.means.get(self.record.metric, 0))
        return [*first, f"Over all seeds, {mean[0].lower()}{mean[1:]}"] if mean else first

    def _summaries(self) -> list[str]:
        record = self.record
        means = self.means
        spreads = self.spreads
        if record.task == TrainingTask.INJECTIVE:
            return [f"{means[name]:,.1f} ± {spreads[name]:,.1f} {title}" for name, title in _INJECTIVE_TITLES.items()]
        summaries = []
        for name, mean in means.items():
            if not name.startswith("mrr_"):
                text = f"{metric_title(record, name)} {score_text(name, mean)} ± {score_text(name, spreads[name])}"
                if name in self.ceilings and not name.startswith("hits"):
                    text += f" ({bound_text(record, name, self.ceilings[name])})"
                summaries.append(text)
        return summaries

    def sentences(self) -> list[str]:
        each = [f"Seed {seed}. {outcome(record)}" for seed, record in self.records.items()]
        return [*each, f"Mean ± standard deviation over {len(each):,} seeds: {listed(self._summaries())}."]

    def to_dict(self) -> dict[str, Any]:
        metric = self.record.metric
        return {
            "metrics": self.means,
            "ceiling": self.ceilings,
            "spread": self.spreads["classes_after" if metric == "classes" else metric],
            "spreads": self.spreads,
            "seeds": list(self.records),
            "runs": [
                {"seed": seed, "metrics": record.result, "best_epoch": record.best_epoch}
                for seed, record in self.records.items()
            ],
        }


def train_seeds(
    graph: Graph,
    settings: Settings,
    plan: Plan,
    count: int,
    *,
    publish: Callable[[Settings], None] | None = None,
    with_predictions: bool = False,
) -> SeededRuns:
    """Train with `count` seeds in a row, from that of the settings. `publish` gets the first seed's checkpoints."""
    if not 1 <= count <= MAX_SEEDS:
        raise ExplorerError(f"seeds must be from 1 to {MAX_SEEDS:,}, not {count}")
    first = settings
    records: dict[int, TrainingRecord] = {}
    tables: dict[int, Table] = {}
    # Made before any run, so that a seed past the limit costs nothing.
    for seeded in [settings.changed(seed=settings.seed + offset) for offset in range(count)]:
        is_first = not records
        fitted = fit(graph, seeded, plan, publish if is_first else None)
        records[seeded.seed] = fitted.record
        if is_first:
            first = fitted.settings
        if with_predictions:
            tables[seeded.seed] = fitted.predictions()
    return SeededRuns(first, records, stacked(tables, "seed") if tables else {})
