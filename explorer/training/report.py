"""A run's record in sentences, for the command and the window alike."""

import zlib
from collections.abc import Mapping
from typing import Any

from explorer.graph import Graph
from explorer.prose import counted, listed, short_number
from explorer.training.metrics import METRIC_TITLES
from explorer.training.splits import SPLIT_TITLES

Record = Mapping[str, Any]
_ITEMS = {"node": "node", "graph": "graph", "pair": "pair", "link": "edge"}
#: The record's `filter` where link ranks leave out the other true answers and nothing else.
STANDARD_FILTER = "standard"
_LENIENT_WARNING = (
    "These scores come from an earlier version, which on graphs without loops left the query's own node out of the "
    "ranking. That flatters them; train again to compare with published figures."
)


def has_lenient_filter(record: Record) -> bool:
    """Whether these link scores were saved by the first release, which names no filter."""
    return record.get("task") == "link" and record.get("filter") != STANDARD_FILTER


def metric_title(record: Record, metric: str) -> str:
    if metric == "mrr" and has_lenient_filter(record):
        return "non-standard MRR"
    return METRIC_TITLES.get(metric, metric.capitalize())


def filter_warnings(record: Record) -> list[str]:
    return [_LENIENT_WARNING] if has_lenient_filter(record) else []


def checksum(graph: Graph) -> int:
    """Tells whether a record's scores are still those of this graph."""
    columns = [graph.node_types, graph.relations, *graph.node_data.values(), *graph.edge_data.values()]
    total = graph.node_count * 2 + graph.directed
    for values in (graph.sources, graph.targets, *(column.values for column in columns if column is not None)):
        total = zlib.crc32(values.tobytes(), total)
    return total


def score_text(metric: str, value: float) -> str:
    return (
        f"{value:,.0f}"
        if metric == "classes"
        else short_number(value, 3)
        if metric == "mse"
        else f"{value:.3f}".replace("-0.000", "0.000").replace("-", "−")
    )


def bound_word(metric: str) -> str:
    """The best possible error is a floor."""
    return {"mse": "floor", "classes": "ideal"}.get(metric, "ceiling")


def bound_text(record: Record, metric: str, value: float) -> str:
    """Such as "ceiling 0.900". Where the ideal partition is only a bound, weights may not reach it."""
    limit = ""
    if record.get("bound"):
        limit = "at least " if metric == "mse" else "at most "
    return f"{bound_word(metric)} {limit}{score_text(metric, value)}"


def result_split(record: Record) -> str:
    return list(record["sizes"])[-1]


def _injective(record: Record) -> str:
    metrics = record["metrics"]
    before, after, ideal = (metrics[f"classes_{when}"] for when in ("before", "after", "ideal"))
    gap = f"the smallest gap between two classes is {metrics['gap_after']:.2g}"
    if after < ideal and record.get("bound"):
        return (
            f"The weights separate {after:,} of {ideal:,} ideal classes ({before:,} before training). "
            "The ideal partition is only an upper bound here, so perhaps no weights separate them all."
        )
    if after < ideal:
        return (
            f"Not injective: the weights separate {after:,} of {ideal:,} ideal classes ({before:,} before training). "
            "Try a wider model, GELU, another seed or more epochs."
        )
    if before == ideal:
        return (
            f"Injective from the start, with all {ideal:,} ideal classes apart; "
            f"{gap}, and was {metrics['gap_before']:.2g}. "
            "A narrow ReLU model has more to learn."
        )
    reached = next(point["epoch"] for point in record["history"] if point["train"]["classes"] == ideal)
    return (
        f"Injective: from {before:,} actual classes to all {ideal:,} ideal ones by epoch {reached:,}; "
        f"{gap}, against a tolerance of {record['tolerance']:g}."
    )


def outcome(record: Record) -> str:
    """What a finished run reached."""
    if record["task"] == "injective":
        return _injective(record)
    split, scores = result_split(record), []
    for metric, value in record["metrics"].items():
        if not metric.startswith("mrr_"):
            text = f"{metric_title(record, metric)} {score_text(metric, value)}"
            if metric == record["metric"] and "spread" in record:
                text += f" ± {score_text(metric, record['spread'])}"
            if metric in record["ceilings"][split] and not metric.startswith("hits"):
                text += f" ({bound_text(record, metric, record['ceilings'][split][metric])})"
            scores.append(text)
    if record["folds"] > 1:
        return f"Mean over {record['folds']} test folds: {listed(scores)}."
    items = counted(record["sizes"][split], f"{SPLIT_TITLES[split]} {_ITEMS[record['task']]}")
    text = f"On {items}: {listed(scores)}."
    low, high = (record["metrics"].get(f"mrr_{way}", 0) for way in ("pessimistic", "optimistic"))
    return text + f" Ties put the MRR between {low:.3f} and {high:.3f}." * (high - low >= 0.001)


def choice(record: Record) -> str:
    """Which epoch was kept, and what chose it."""
    if record["folds"] > 1:
        return (
            "Each fold keeps the epoch of its lowest validation loss; the weights are the first fold's, from "
            f"epoch {record['best_epoch']:,}."
        )
    kept = f"Epoch {record['best_epoch']:,} of {record['planned']:,} is kept"
    if record["task"] == "injective":
        return f"{kept}: it has the most classes, then the widest gap."
    if result_split(record) != "test":
        return f"{kept}."
    return (
        f"{kept}, chosen by the validation {'edges' if record['task'] == 'link' else 'loss'}; the test chose nothing."
    )
