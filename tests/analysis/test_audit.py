import re
from collections import Counter, defaultdict
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

import explorer
from explorer.analysis.audit.ceilings import DEFAULT_MODELS, audit, percent
from explorer.analysis.targets import find_target
from explorer.errors import ExplorerError
from explorer.export.audit_tables import conflict_cells
from explorer.formats import to_networkx
from explorer.graph import Column
from explorer.graph.generators import cycle, path, random_graph, star
from explorer.graph.parts import shuffled, union
from explorer.models import Settings
from tests import own_models
from tests.sample_graphs import drawn

TRIANGLES = drawn("0-1 1-2 2-0 3-4 4-5 5-3")


def labelled(graphs, labels):
    return replace(union(graphs), graph_data={"label": Column.of_text(labels)}, title="set")


def with_data(graph, **columns):
    return replace(graph, node_data={**graph.node_data, **{n: Column.of_text(c) for n, c in columns.items()}})


def audited(graph, label=None, beside=(), seconds=3600, **settings):
    return audit(graph, Settings().changed(**settings), find_target(graph, label), beside, seconds)


def best_accuracy(keys, labels):
    groups = defaultdict(Counter)
    for key, label in zip(keys, labels, strict=True):
        groups[key][label] += 1
    return sum(max(counts.values()) for counts in groups.values()) / len(labels)


@pytest.mark.parametrize("source", ["MUTAG", "gin_format/MUTAG.txt"])
def test_mutags_ceilings(data, source):
    found = audited(explorer.load(data / "tu" / source), beside=DEFAULT_MODELS)
    ceilings = {curve.model: [round(point.ceiling, 4) for point in curve.points] for curve in found.curves}
    assert ceilings["gin"] == [0.9309, 0.9574, 0.9947, 1.0]
    assert ceilings["mean"] == [0.9309, 0.9415, 0.9787, 0.9947]
    assert (found.conflicts, found.recommendation, found.majority) == ((), None, 125 / 188)


def test_imdbs_errors_are_all_duplicates(data):
    found = audited(explorer.load(data / "tu/gin_format/IMDBBINARY.txt"), model="wl", seconds=600)
    assert (found.last.distinct, found.last.ceiling, found.duplicates_ceiling) == (537, 0.886, 0.886)
    assert {conflict.cause for conflict in found.conflicts} == {"symmetric"}


@pytest.mark.filterwarnings("ignore:The hashes produced")
@pytest.mark.parametrize("seed", range(4))
def test_ceilings_and_duplicates_agree_with_networkx(seed):
    random = np.random.default_rng(seed)
    graphs = [random_graph(6, int(random.integers(3, 7)), int(random.integers(1000))) for _ in range(40)]
    graphs += [cycle(6), TRIANGLES, shuffled(TRIANGLES, seed)]
    labels = random.choice(["a", "b", "c"], len(graphs)).tolist()
    networks = [to_networkx(graph) for graph in graphs]
    found = audited(labelled(graphs, labels), model="wl", layers=1)
    degrees = [tuple(sorted(degree for _, degree in network.degree)) for network in networks]
    twins = [next(n for n, other in enumerate(networks) if nx.is_isomorphic(network, other)) for network in networks]
    assert found.last.ceiling == best_accuracy(degrees, labels)
    assert found.last.distinct == len(set(degrees))
    assert found.last.singletons == sum(count == 1 for count in Counter(degrees).values()) / len(graphs)
    assert found.duplicates_ceiling == pytest.approx(best_accuracy(twins, labels))
    for conflict in found.conflicts:
        first, second = conflict.pair
        assert labels[first] != labels[second] and degrees[first] == degrees[second]
        assert (conflict.cause == "symmetric") == (twins[first] == twins[second])


def test_each_group_gets_the_cause_that_fits_it():
    short = drawn("0-1 1-2 3-4 4-5 5-3")
    graphs = [path(6), short, cycle(6), TRIANGLES, star(7), shuffled(star(7), 0)]
    found = audited(labelled(graphs, "ababab"), layers=1)
    assert [(c.pair, c.cause, c.unavoidable) for c in found.conflicts] == [
        ((0, 1), "depth", 0),
        ((2, 3), "beyond-wl", 0),
        ((4, 5), "symmetric", 1),
    ]
    assert audited(labelled([path(4), star(3)], "ab"), model="mean").conflicts[0].cause == "aggregator"


def test_a_search_that_runs_out_of_time_claims_nothing():
    found = audited(labelled([cycle(6), TRIANGLES], "ab"), model="wl", seconds=0)
    assert found.conflicts[0].cause == "undecided" and found.duplicates_ceiling is None


def bonded(kinds):
    return replace(path(3), edge_data={"bond": Column.of_text(kinds)})


@pytest.mark.parametrize(
    ("graphs", "settings", "advice"),
    [
        ([path(9), union([path(6), cycle(3)])], {"layers": 1}, "Use 4 layers"),
        ([path(4), star(3)], {"model": "mean"}, "Switch to GIN (sum)"),
        ([bonded("xx"), bonded("xy")], {}, "Use the edge attribute 'bond'"),
        ([with_data(path(3), atom="CCO"), with_data(path(3), atom="COC")], {}, "Add the node attribute 'atom'"),
        ([cycle(6), TRIANGLES], {}, "Switch to ID-GNN"),
    ],
)
def test_the_cheapest_change_is_recommended_and_does_lift_the_ceiling(graphs, settings, advice):
    collection = labelled(graphs, "ab")
    found = audited(collection, **settings)
    assert found.last.ceiling == 0.5 and found.recommendation.label.startswith(advice)
    after = audit(collection, found.settings.changed(**found.recommendation.changes), found.target)
    assert after.last.ceiling == found.recommendation.ceiling == 1


def test_names_and_copies_of_the_label_are_never_recommended():
    found = audited(with_data(cycle(4), side="llrr", copy="xxyy", id="pqrs"), "side")
    assert found.recommendation is None and "True duplicates force every one" in found.findings()[0]


def test_the_label_is_never_an_input_and_unlabelled_nodes_are_left_out():
    graph = replace(with_data(path(5), kind=["a", "b", None, "b", "b"]), default_features=("kind",))
    found = audited(graph, "KIND", layers=1)
    assert [point.ceiling for point in found.curves[0].points] == [0.75, 0.75]
    assert found.settings.features == () and len(found.target.items) == 4
    assert any("1 node without 'kind'" in note for note in found.notes)
    assert found.conflicts[0].cause == "symmetric"


def test_rich_features_are_flagged_and_their_near_misses_counted():
    x = np.linspace(1, 2, 40)
    x[1] = x[0] + 1e-7
    x[4] = x[2] + 1e-7  # as near, but of the same label
    graph = with_data(drawn("", range(40), x=x), y="ab" * 20)
    found = audited(graph, "y", layers=1, features=("x:raw",))
    assert (found.last.ceiling, found.last.singletons, found.last.shuffled) == (1, 1, 1)
    assert (found.last.structure_only, found.last.near_misses) == (0.5, 2)
    assert "says little" in found.findings()[-1]


def test_the_users_model_is_audited_on_its_output():
    collection = labelled([cycle(6), TRIANGLES, path(4), star(3)], "abab")
    ceilings = [audited(collection, model=f"{own_models.FILE}:{n}").last.ceiling for n in ("Mean", "Sum", "Triangles")]
    assert ceilings == [0.5, 0.75, 1]


@pytest.mark.parametrize(
    ("graph", "label", "message"),
    [
        (with_data(path(2), kind="ab"), None, "name a node attribute with --label; it has kind"),
        (with_data(path(2), kind="ab"), "sort", "no node attribute is named 'sort'"),
        (drawn("0-1", x=[0.5, np.inf]), "x", "holds an infinite number"),
        (path(2), "cycle:2", "from 3 to 12"),
    ],
)
def test_a_label_that_will_not_do_says_why(graph, label, message):
    with pytest.raises(ExplorerError, match=message):
        find_target(graph, label)


@pytest.mark.parametrize("model", ["pgnn", "random"])
def test_a_random_draw_sets_no_ceiling_on_graphs(model):
    with pytest.raises(ExplorerError, match="random draw"):
        audited(labelled([path(3), path(3)], "ab"), model=model)


def test_each_depth_gets_only_the_input_of_that_depth():
    found = audited(labelled([cycle(6), TRIANGLES], "ab"), model="idgnn-fast")
    assert [point.ceiling for point in found.curves[0].points] == [0.5, 0.5, 0.5, 1]


def test_less_than_all_never_reads_as_all():
    assert [percent(1.0), percent(0.999999)] == ["100%", "99.99%"]


def test_mutags_ceiling_under_a_mean_readout(data):
    found = audited(explorer.load(data / "tu" / "MUTAG"), readout="mean", layers=0)
    assert round(found.last.ceiling, 4) == 0.8989


@pytest.mark.parametrize("readout", ["mean", "max"])
def test_the_users_readout_sets_the_ceiling_and_is_named_as_the_cause(readout):
    rings = labelled([cycle(3), cycle(4), cycle(4)], "abb")
    assert audited(rings).last.ceiling == 1
    found = audited(rings, readout=readout)
    assert (found.last.ceiling, found.duplicates_ceiling) == (2 / 3, 1)
    assert [conflict.cause for conflict in found.conflicts] == ["readout"]
    assert (found.recommendation.changes["readout"], found.recommendation.ceiling) == ("sum", 1)


@pytest.mark.parametrize("labels", ["ba", "aab", "aaaaab", "cbbaaa"])
def test_each_item_of_a_conflict_stands_beside_its_own_label(labels):
    rings = labelled([cycle(3)] * len(labels), labels)
    found = audited(rings)
    members, counts, *_ = conflict_cells(found, found.conflicts[0], rings)
    shown = re.findall(r"(\d+) \(label (\w)\)", members)
    assert all(labels[int(graph)] == label for graph, label in shown) and shown[0][1] != shown[1][1]
    assert {label: int(count) for label, count in re.findall(r"(\w) \(×(\d)\)", counts)} == Counter(labels)


def test_inputs_that_add_up_alike_lower_the_ceiling_and_are_named_as_the_cause():
    stars = with_data(drawn("0-1 0-2 3-4 3-5"), size="ssbssb", shape="rrqrqr", label=["a", None, None, "b", None, None])
    found = audited(stars, "label", features=("size", "shape"), layers=1)
    assert (found.last.ceiling, [conflict.cause for conflict in found.conflicts]) == (0.5, ["input"])
    lifted = audit(stars, found.settings.changed(**found.recommendation.changes), found.target)
    assert lifted.last.ceiling == found.recommendation.ceiling == 1


def test_a_ceiling_under_a_max_readout_is_called_a_bound():
    graphs = labelled([star(3), drawn("0-1 1-2 2-0 2-3")], "ab")
    exact, bound = (audited(graphs, readout=readout, layers=1) for readout in ("sum", "max"))
    assert "a ceiling of 100%" in exact.headline() and "upper bounds" not in " ".join(exact.findings())
    assert "a ceiling of at most 100%" in bound.headline() and "upper bounds" in bound.findings()[0]
