"""The audit's short training runs: features alone, structure alone, both, and with the recommended change."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from explorer import progress
from explorer.analysis.audit.ceilings import Audit
from explorer.analysis.audit.held_out import RUN_TITLES, HeldOut
from explorer.analysis.audit.samples import graph_sizes, sample_of
from explorer.analysis.run import Run
from explorer.analysis.splits import Split, chosen_split
from explorer.analysis.targets import MAX_LABELS, Target
from explorer.arrays import Array, members_by_class, number_rows
from explorer.errors import ExplorerError, LimitError
from explorer.graph import Column, Graph
from explorer.models import Reference, Settings, TorchNetwork, find_model, reference_changes
from explorer.models.runtime.devices import reporting_memory, training_device
from explorer.prose import counted
from explorer.refinement.features import split_choice
from explorer.training.loop import fit_briefly
from explorer.training.memory import sized_run
from explorer.training.splits import completed, holdout, stream
from explorer.training.supervised import Items, Supervised
from explorer.training.tasks import item_embedding

SEEDS = 3
EPOCHS = 40
WIDTH = 32
#: Passing thousands of words along every edge would take most of the time.
COMPONENTS = 64
_RATE = 0.01
_DECAY = 0.1
#: With fewer labelled items, a test set says nothing.
MIN_ITEMS = 100
#: Of a collection the runs take a sample of about so many nodes, or the larger one if the user asks for them.
SAMPLE_NODES = 12_000
ASKED_SAMPLE_NODES = 120_000
#: Unless the user asks, there are no runs past so many nodes and edges.
MAX_SIZE = {"node": 100_000, "graph": 1_000_000}


def _trainable(settings: Settings, layers: int) -> Settings:
    """GIN stands in for a model without weights of ours."""
    if not isinstance(find_model(settings.model), TorchNetwork):
        settings = settings.changed(**reference_changes(Reference.SUM_NETWORK))
    device, _ = training_device(settings.device, "float32")
    return settings.changed(layers=layers, width=WIDTH, init="seeded", dtype="float32", device=device, trained=None)


def _run_settings(graph: Graph, audit: Audit, compares_inputs: bool) -> dict[str, Settings]:
    audited = _trainable(audit.settings, audit.last.layers)
    runs = {"both" if audited.node_choices(graph) else "structure": audited}
    if "both" in runs and compares_inputs:
        structure = audited.changed(features=(), edge_feature=())
        runs = {"features": audited.changed(layers=0), "structure": structure, **runs}
    if audit.recommendation is not None:
        changes = audit.recommendation.changes
        if isinstance(find_model(changes.get("model", audited.model)), TorchNetwork):
            runs["recommended"] = audited.changed(**changes)
    return runs


def _sample(graph: Graph, target: Target, stages: Array, nodes: int, seed: int) -> Array:
    """Places of graphs, from each stage of the split. Of two classes it takes as many, which leaves AUC unbiased."""
    wanted = max(MIN_ITEMS, int(nodes / max(graph_sizes(graph)[target.items].mean(), 1)))
    if wanted >= len(target.items):
        return np.arange(len(target.items))
    random = stream(seed, "sample")
    chosen = []
    for places in members_by_class(number_rows(stages)):
        # Held-out stages are often small, and need their share of the sample more than the training set does.
        count = max(wanted * len(places) // len(stages), wanted // 5)
        strata = target.labels[places] if len(target.label_names) == 2 else np.zeros_like(places)
        groups = members_by_class(number_rows(strata))
        chosen += [random.permutation(places[group])[: count // len(groups)] for group in groups]
    return np.sort(np.concatenate(chosen))


def _narrowed(graph: Graph, runs: Iterable[Settings]) -> Graph:
    """With each wide vector that is an input replaced by its leading singular components, which need no labels."""
    from scipy.sparse.linalg import svds

    columns = {}
    for name in {split_choice(graph, choice)[0] for settings in runs for choice in settings.node_choices(graph)}:
        rows = graph.node_data[name].values
        if rows.ndim == 2 and min(rows.shape) > 2 * COMPONENTS and np.isfinite(rows).all() and rows.any():
            progress.report(f"Reducing {name!r} to {COMPONENTS} components")
            left, sizes, _ = svds(rows.astype(np.float32), COMPONENTS, v0=stream(0, "svd").random(min(rows.shape)))
            columns[name] = Column.of_numbers(left * sizes)
    return replace(graph, node_data={**graph.node_data, **columns}) if columns else graph


def _metric(target: Target, splits: list[Split]) -> str:
    if target.is_regression:
        return "rmse"
    tests_both_classes = all(np.ptp(target.labels[split["test"]]) for split in splits)
    return "auc" if len(target.label_names) == 2 and tests_both_classes else "accuracy"


def _baseline(target: Target, split: Split, metric: str) -> float:
    """The score of the training set's mean, or its commonest label."""
    train = target.values[split["train"]]
    test = target.values[split["test"]]
    if metric == "rmse":
        return float(np.sqrt(np.mean((test - train.mean()) ** 2)))
    return 0.5 if metric == "auc" else float(np.mean(test == np.bincount(train).argmax()))


def _test_score(graph: Graph, settings: Settings, target: Target, split: Split, metric: str) -> float:
    with reporting_memory():
        run = sized_run(graph, settings)
        items = Items(item_embedding(run, target), np.arange(len(target.items)), {})
        scores = fit_briefly(Supervised(run, items, target, split, is_brief=True), EPOCHS, _RATE, _DECAY)
    return float(np.sqrt(scores["mse"])) if metric == "rmse" else scores[metric]


def _held_out(graph: Graph, audit: Audit, is_asked_for: bool) -> HeldOut:
    target = audit.target.for_training()
    target.require_learnable(5)
    if len(target.label_names) > MAX_LABELS:
        raise LimitError(f"{target.name!r} has more than {MAX_LABELS:,} classes")
    runs = _run_settings(graph, audit, compares_inputs=is_asked_for or audit.is_trivial)
    seeds = [(audit.settings.seed + offset) % 2**31 for offset in range(SEEDS)]
    given = chosen_split(graph.graph_data if target.level == "graph" else graph.node_data, audit.split or "random")
    data = counted(len(target.items), audit.noun)
    if target.level == "graph":
        stages = np.zeros_like(target.items) if given is None else given.column.values[target.items]
        places = _sample(graph, target, stages, ASKED_SAMPLE_NODES if is_asked_for else SAMPLE_NODES, seeds[0])
        if len(places) < len(target.items):
            data = f"a sample of {len(places):,} of the {data}"
        if given is not None:
            given = replace(given, column=given.column.take(target.items[places]))
        graph, target = sample_of(graph, target, places)
    splits = [
        holdout(target.labels, seed) if given is None else completed(given, target.items, target.labels, seed)[0]
        for seed in seeds
    ]
    narrow = _narrowed(graph, runs.values())
    if narrow is not graph:
        data += f" with wide vectors reduced to {COMPONENTS} components"
    metric = _metric(target, splits)
    scores = {"baseline": tuple(_baseline(target, split, metric) for split in splits)}
    for number, (name, settings) in enumerate(runs.items()):
        each: list[float] = []
        for seed, split in zip(seeds, splits, strict=True):
            done = (number + len(each) / SEEDS) / len(runs)
            with progress.step(f"Short training runs: {RUN_TITLES[name].lower()}", done):
                each.append(_test_score(narrow, settings.changed(seed=seed), target, split, metric))
        scores[name] = tuple(each)
    model = Run(graph, _trainable(audit.settings, audit.last.layers)).label
    how = "split 60/20/20 anew for each seed" if given is None else f"on the split {given.name!r}"
    method = (
        f"{model} of width {WIDTH}, trained for {EPOCHS} epochs on {data}, {how}. "
        f"Each score is the mean ± the standard deviation over {SEEDS} seeds."
    )
    return HeldOut(metric, scores, method)


def wants_short_runs(audit: Audit) -> bool:
    """Whether they could add anything: where the ceiling says little, or there is a change to test."""
    return len(audit.target.items) >= MIN_ITEMS and (audit.is_trivial or audit.recommendation is not None)


def with_short_runs(graph: Graph, audit: Audit, is_asked_for: bool = False) -> Audit:
    """The audit with its held-out scores, or with a note on why it has none."""
    if not is_asked_for and not wants_short_runs(audit):
        return audit
    if not is_asked_for and graph.node_count + graph.edge_count > MAX_SIZE[audit.target.level]:
        note = "The data is large, so there were no short training runs; --held-out asks for them."
        return replace(audit, notes=(*audit.notes, note))
    try:
        return replace(audit, held_out=_held_out(graph, audit, is_asked_for))
    except ExplorerError as error:
        return replace(audit, notes=(*audit.notes, f"The short training runs were given up: {error}."))
