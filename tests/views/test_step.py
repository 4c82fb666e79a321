import pytest

from explorer.graph import Column, generators
from explorer.graph.parts import side_by_side
from explorer.scene.page import vector_text
from explorer.views import find_view
from tests.reading_scenes import FIVE, context_for, graph_of, line_with, lines, scene_of, words

STAR = graph_of("v-a v-b v-c", node_data={"x": Column.of_text("pppq")}, default_features=("x",))


@pytest.mark.parametrize(
    ("model", "aggregate"), [("gin", "(3.5, 1)"), ("sum", "(2, 1)"), ("mean", "(0.6667, 0.3333)"), ("max", "(1, 1)")]
)
def test_textbook_weights_give_the_aggregate_worked_by_hand(model, aggregate):
    scene = scene_of("step", STAR, "v", layers=1, model=model, init="textbook")
    assert line_with(scene, "a and b")[-2:] == ["2 ×", "(1, 0)"]
    assert line_with(scene, "aggregate") == ["aggregate", aggregate]


def test_the_node_itself_is_a_term_only_where_the_layer_sums_it():
    assert line_with(scene_of("step", STAR, "v", layers=1, epsilon=0.25), "v itself")[2] == "1.25 ×"
    assert "v itself, kept apart" in words(scene_of("step", STAR, "v", layers=1, model="mean"))
    assert "itself" not in words(scene_of("step", STAR, "v", layers=1, model="gcn"))


def test_gcn_shows_the_coefficient_of_each_message():
    scene = scene_of("step", FIVE, "5", layers=1, model="gcn", init="textbook")
    assert line_with(scene, "1, 2 and 4")[2] == f"3 × {12**-0.5:.3f} ×"
    assert line_with(scene, "aggregate")[1] == "1.116"


@pytest.mark.parametrize("model", ["gin", "gat", "idgnn"])
def test_the_new_vector_is_the_embedding(model):
    context = context_for(FIVE, "4", layers=2, width=3, model=model)
    shown = line_with(find_view("step").scene(context), "4 at layer 2")[-1]
    assert shown == vector_text(context.run.embedding(2)[3])


def test_the_hash_table_has_a_row_for_each_signature():
    context = context_for(FIVE, model="wl", layers=2)
    before, after = ([f"c{number}" for number in context.run.ideal(layer)] for layer in (1, 2))
    rows = [line for line in lines(find_view("step").scene(context)) if "→" in line]
    heard = {"1 and 2": (0, [1, 4]), "3": (2, [3]), "4": (3, [2, 4]), "5": (4, [0, 1, 3])}
    assert {row[-1]: (row[0], sorted(row[2:-4]), row[-2]) for row in rows} == {
        names: (before[node], sorted(before[u] for u in around), after[node]) for names, (node, around) in heard.items()
    }


def test_two_nodes_get_a_verdict_and_their_messages_are_lit():
    assert "1 and 4 have the same vector at layer 1" in words(scene_of("step", FIVE, "14", layer=1))
    scene = scene_of("step", FIVE, "14", layer=2)
    assert "different vectors" in words(scene)
    assert sorted(scene.overlay.highlights[0].edges) == [0, 1, 3, 4]


def test_nodes_are_called_what_the_canvas_calls_them():
    named = graph_of("0-1", node_data={"label": Column.of_text(["Ada", "Bo"])})
    assert "A:Ada and B:Bo have the same" in words(scene_of("step", side_by_side(named, named), ["A:0", "B:1"]))


def test_what_a_hub_hears_beyond_the_rows_is_counted():
    star = generators.star(40)
    graph = graph_of(" ".join(f"hub-{n}" for n in range(40)), node_data={"x": Column.of_text(star.names)})
    assert "and 36 more neighbours" in words(scene_of("step", graph, ["hub"], layers=1, features=("x",)))


def test_two_nodes_get_the_difference_of_their_vectors():
    context = context_for(FIVE, "14", layers=2, width=3, size=(460, 480))
    first, *_, fourth, _ = context.run.embedding(2)
    assert line_with(find_view("step").scene(context), "Difference, 1 − 4")[-1] == vector_text(first - fourth)
    written = line_with(find_view("embeddings").scene(context), "difference")[1:4]
    assert [float(text.replace("−", "-")) for text in written] == pytest.approx(first - fourth, abs=0.01)
    assert "The vector of 1 and 4" in words(scene_of("step", FIVE, "14", layers=1))
