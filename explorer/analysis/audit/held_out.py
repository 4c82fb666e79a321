"""The scores of the audit's short training runs, and when one run counts as better than another."""

from dataclasses import dataclass
from statistics import mean, stdev
from typing import Any

from explorer.prose import short_number

#: Each run as it reads in a table. Where the nodes have no features, "structure" is the audited model itself.
RUN_TITLES = {
    "baseline": "One answer for all",
    "features": "Features alone",
    "structure": "Structure alone",
    "both": "Both",
    "recommended": "With the recommended change",
}
_METRIC_TITLES = {"accuracy": "accuracy", "auc": "AUC", "rmse": "RMSE"}


@dataclass(frozen=True)
class HeldOut:
    #: "accuracy", "auc" or "rmse".
    metric: str
    #: For some of `RUN_TITLES`, the test score under each seed. One seed has one split in all runs.
    scores: dict[str, tuple[float, ...]]
    #: The model, data and training, in a sentence.
    method: str

    @property
    def metric_title(self) -> str:
        return _METRIC_TITLES[self.metric]

    @property
    def audited(self) -> str:
        """The run of the model as it was audited."""
        return "both" if "both" in self.scores else "structure"

    def beats(self, run: str, other: str) -> bool:
        """Better under every seed, and on average by more than the difference varies."""
        sign = -1 if self.metric == "rmse" else 1
        gains = [sign * (own - rival) for own, rival in zip(self.scores[run], self.scores[other], strict=True)]
        return min(gains) > 0 and mean(gains) > stdev(gains)

    @property
    def recommendation_helps(self) -> bool | None:
        """None where it was not tested."""
        return self.beats("recommended", self.audited) if "recommended" in self.scores else None

    def text(self, run: str) -> str:
        """The mean ± the standard deviation."""
        scores = self.scores[run]
        if self.metric == "rmse" and not 0.1 <= mean(scores) < 100:
            return f"{short_number(mean(scores), 3)} ± {short_number(stdev(scores), 2)}"
        return f"{mean(scores):.3f} ± {stdev(scores):.3f}"

    def to_dict(self) -> dict[str, Any]:
        runs = {
            run: {"mean": mean(scores), "spread": stdev(scores), "scores": list(scores)}
            for run, scores in self.scores.items()
        }
        return {"metric": self.metric, "method": self.method, "runs": runs}
