"""Practice without end: rounds of questions on random small graphs. A seed always gives the same round."""

import random
import re
from functools import lru_cache
from itertools import combinations

from explorer.errors import ExplorerError
from explorer.lessons import playing
from explorer.lessons.lesson import Lesson
from explorer.lessons.questions import BUILD_KINDS, Situation, Table, question_keys
from explorer.lessons.reading import lesson_from
from explorer.library.worked import described_graph
from explorer.models import Settings
from explorer.workspace.document import Document, Drawing
from explorer.workspace.multisets import TOKENS

CHAPTER = "Practice"
_NAME = "practice"
_WL = (
    "All nodes start alike. In each round of 1-WL, two nodes keep a common colour only if they see the same multiset "
    "of colours among their neighbours."
)


def practice_name(seed: int) -> str:
    return f"{_NAME}-{seed}"


def practice_seed(name: str) -> int | None:
    """None where the name is not that of a round."""
    found = re.fullmatch(rf"{_NAME}(?:-([0-9]{{1,9}}))?", name.lower())
    return None if found is None else int(found[1] or 1)


def _random_graph(chance: random.Random) -> Table:
    """A tree with up to two more edges: small enough to refine by hand, and slow to settle."""
    count = chance.randint(6, 8)
    edges = {(chance.randint(max(node - 3, 1), node - 1), node) for node in range(2, count + 1)}
    short = [(first, second) for first, second in combinations(range(1, count + 1), 2) if second - first <= 3]
    edges.update(chance.sample(short, chance.randint(0, 2)))
    return {"edges": " ".join(f"{first}-{second}" for first, second in sorted(edges))}


def _is_fair(step: Table) -> bool:
    return not playing.problems(lesson_from({"title": CHAPTER, "steps": [step]}, {}, _NAME))


def _selection(kind: str, situation: Situation, chance: random.Random) -> tuple[int, ...] | None:
    """Two nodes of one degree, since others differ at a glance. None if there are none."""
    degrees = situation.run.structure.degrees
    if kind == "tree-size":
        return (chance.randrange(len(degrees)),)
    if kind in ("groups", "classes", "stable"):
        return ()
    pairs = [
        (first, second) for first, second in combinations(range(len(degrees)), 2) if degrees[first] == degrees[second]
    ]
    return chance.choice(pairs) if pairs else None


def _graph_step(kind: str, title: str, chance: random.Random) -> Table:
    while True:
        graph = _random_graph(chance)
        layer = 2
        settings = {"model": "wl", "layers": layer if kind in BUILD_KINDS else 5}
        document = Document((Drawing(described_graph(graph)),), Settings().changed(**settings))
        selection = _selection(kind, Situation(document, (), layer), chance)
        if selection is None:
            continue
        situation = Situation(document, selection, layer)
        step: Table = {"title": title, "text": _WL, "graphs": [graph], "settings": settings, "select": situation.names}
        try:
            step |= question_keys(kind, situation)
        except ExplorerError:
            continue
        if kind == "first-differ":
            needed = situation.measure("first_differ", situation.names)
            layer = needed if isinstance(needed, int) else 5
        elif kind == "stable":
            layer = 5
        step |= {"layer": layer, "view": "trees" if selection else "step"}
        if "build" in step:
            step["build"]["shows_view"] = False
        if _is_fair(step):
            return step


def _bag_step(chance: random.Random) -> Table:
    """Two bags of given sizes that one aggregator confuses and a stronger one does not."""
    first, second = chance.sample(TOKENS, 2)
    if chance.random() < 0.6:
        weak, strong = "mean", "sum"
        unit = chance.choice([[first, second], [first, first, second]])
        small, large = (1, 2) if len(unit) == 3 else chance.choice([(1, 2), (1, 3), (2, 3)])
        solution = [unit * small, unit * large]
        hint = "A mean keeps only the proportions of the colours. Which proportions fit both sizes?"
    else:
        weak, strong = "max", "mean"
        solution = [[first, *[second] * chance.randint(1, 2)], [*[first] * chance.randint(3, 4), second]]
        hint = "A max keeps only which colours occur, and a mean their proportions. You need at least two colours."
    goals: list[Table] = [
        {"fact": "nodes", "of": side, "is": len(bag) + 1, "otherwise": f"Bag {side} should hold {len(bag)} tokens."}
        for side, bag in zip("AB", solution, strict=True)
    ]
    goals.append({"fact": "pool_alike", "of": weak, "is": True, "otherwise": f"The {weak} still tells them apart."})
    goals.append({"fact": "pool_alike", "of": strong, "is": False, "otherwise": f"The {strong} confuses them too."})
    sizes = f"{len(solution[0])} tokens in bag A and {len(solution[1])} in bag B"
    return {
        "title": "Fool an aggregator",
        "text": "Each token is a neighbour with a one-hot colour. Drag tokens into the bags, and out again.",
        "bags": [first, second],
        "settings": {"model": weak, "layers": 1},
        "layer": 0,
        "view": "bags",
        "build": {
            "task": f"With {sizes}, build a pair that the {weak} confuses and the {strong} does not.",
            "goals": goals,
            "solution": {"bags": [" ".join(bag) for bag in solution]},
            "hint": hint,
        },
    }


@lru_cache(maxsize=4)
def practice_round(seed: int) -> Lesson:
    chance = random.Random(seed)
    kinds = [
        ("groups", "Who collides?"),
        ("first-differ", "How deep?"),
        chance.choice(
            [("classes", "Count the classes"), ("stable", "When does it settle?"), ("tree-size", "Unfold a tree")]
        ),
        chance.choice([("make-differ", "Tell them apart"), ("make-collide", "Make them collide")]),
    ]
    steps = [_graph_step(kind, title, chance) for kind, title in kinds]
    values = {"title": f"Practice, round {seed}", "chapter": CHAPTER, "steps": [*steps, _bag_step(chance)]}
    return lesson_from(values, {}, practice_name(seed))
