"""A run's record in sentences, for the command and the window alike."""

import zlib

from explorer.analysis.audit.leakage import leak_sentence
from explorer.graph import Graph
from explorer.prose import counted, listed, short_number
from explorer.training.metrics import METRIC_TITLES, Scores
from explorer.training.record import CLEAN, TrainingRecord, TrainingTask
from explorer.training.splits import SPLIT_TITLES

_ITEMS = {"node": "node", "graph": "graph", "pair": "pair", "link": "edge"}
_LEAK_GROUPS = {"reversed": "reversed ones", "inverse": "inverse ones", "unseen": "unseen ones"}
_LENIENT_WARNING = (
    "These scores come from an earlier version, which on graphs without loops left the query's own node out of the "
    "ranking. That flatters them; train again to compare with published figures."
)


def metric_title(record: TrainingRecord, metric: str) -> str:
    if metric == "mrr" and record.has_lenient_filter:
        return "non-standard MRR"
    return METRIC_TITLES.get(metric, metric.capitalize())


def filter_warnings(record: TrainingRecord) -> list[str]:
    return [_LENIENT_WARNING] if record.has_lenient_filter else []


def checksum(graph: Graph) -> int:
    """Tells whether a record's scores are still those of this graph."""
    columns = [graph.node_types, graph.relations, *graph.node_data.values(), *graph.edge_data.values()]
    total = graph.node_count * 2 + graph.directed
    for values in (graph.sources, graph.targets, *(column.values for column in columns if column is not None)):
        total = zlib.crc32(values.tobytes(), total)
    return total


def score_text(metric: str, value: float) -> str:
    if metric == "classes":
        return f"{value:,.0f}"
    if metric == "mse":
        return short_number(value, 3)
    return f"{value:.3f}".replace("-0.000", "0.000").replace("-", "−")


def bound_word(metric: str) -> str:
    """The best possible error is a floor."""
    return {"mse": "floor", "classes": "ideal"}.get(metric, "ceiling")


def bound_text(record: TrainingRecord, metric: str, value: float) -> str:
    """Such as "ceiling 0.900". Where the ideal partition is only a bound, weights may not reach it."""
    limit = ""
    if record.bound:
        limit = "at least " if metric == "mse" else "at most "
    return f"{bound_word(metric)} {limit}{score_text(metric, value)}"


def _injective(record: TrainingRecord) -> str:
    metrics = record.result
    before, after, ideal = (metrics[f"classes_{when}"] for when in ("before", "after", "ideal"))
    gap = f"the smallest gap between two classes is {metrics['gap_after']:.2g}"
    if after < ideal and record.bound:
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
    counts = record.curve("train", "classes")
    reached = next((epoch for epoch, count in zip(record.epochs, counts, strict=True) if count == ideal), record.epoch)
    return (
        f"Injective: from {before:,} actual classes to all {ideal:,} ideal ones by epoch {reached:,}; "
        f"{gap}, against a tolerance of {record.tolerance:g}."
    )


def _scores_with_ceilings(record: TrainingRecord) -> list[str]:
    ceilings = record.ceilings[record.result_split]
    texts = []
    for metric, value in record.result.items():
        if metric.startswith("mrr_"):
            continue
        text = f"{metric_title(record, metric)} {score_text(metric, value)}"
        if metric == record.metric and record.spread is not None:
            text += f" ± {score_text(metric, record.spread)}"
        if metric in ceilings and not metric.startswith("hits"):
            text += f" ({bound_text(record, metric, ceilings[metric])})"
        texts.append(text)
    return texts


def outcome(record: TrainingRecord) -> str:
    """What a finished run reached."""
    if record.task == TrainingTask.INJECTIVE:
        return _injective(record)
    scores = listed(_scores_with_ceilings(record))
    if record.folds > 1:
        return f"Mean over {record.folds} test folds: {scores}."
    split = record.result_split
    items = counted(record.sizes[split], f"{SPLIT_TITLES[split]} {_ITEMS[record.task]}")
    text = f"On {items}: {scores}."
    low = record.result.get("mrr_pessimistic", 0)
    high = record.result.get("mrr_optimistic", 0)
    if high - low >= 0.001:
        text += f" Ties put the MRR between {low:.3f} and {high:.3f}."
    return text


def leak_score_sentence(record: TrainingRecord, groups: dict[str, Scores], overall: float) -> str:
    """The main score with and without the leaks. `groups` are as in `TrainingRecord.leak_scores`."""
    metric = record.metric
    texts = {kind: score_text(metric, scores[metric]) for kind, scores in groups.items() if metric in scores}
    clean = texts.pop(CLEAN, None)
    if not texts:
        return ""
    if clean is None:
        return f"No test {_ITEMS[record.task]} is free of them, so the score says nothing about new ones."
    title = metric_title(record, metric)
    each = listed([f"{text} on the {_LEAK_GROUPS.get(kind, kind)}" for kind, text in texts.items()])
    return f"The {title} is {score_text(metric, overall)} with them and {clean} without; it is {each}."


def leaks(record: TrainingRecord) -> list[str]:
    """What the training set gives away about the test set, and the score with and without it."""
    found = None if record.leakage is None else leak_sentence(record.leakage, _ITEMS[record.task])
    if found is None:
        return []
    sentences = [found]
    if record.task == TrainingTask.LINK and record.leakage is not None and record.leakage.get("repeated"):
        sentences.append("Repeated edges are never scored.")
    sentences.append(leak_score_sentence(record, record.leak_scores or {}, record.result.get(record.metric, 0)))
    return [" ".join(sentences).strip()]


def choice(record: TrainingRecord) -> str:
    """Which epoch was kept, and what chose it."""
    if record.folds > 1:
        return (
            "Each fold keeps the epoch of its lowest validation loss; the weights are the first fold's, from "
            f"epoch {record.best_epoch:,}."
        )
    kept = f"Epoch {record.best_epoch:,} of {record.planned:,} is kept"
    if record.task == TrainingTask.INJECTIVE:
        return f"{kept}: it has the most classes, then the widest gap."
    if record.result_split != "test":
        return f"{kept}."
    criterion = "edges" if record.task == TrainingTask.LINK else "loss"
    return f"{kept}, chosen by the validation {criterion}; the test chose nothing."
