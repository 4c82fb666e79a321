"""Questions that are worded from a workspace and answered by the engine, for the editor and for practice.

Each is made as the `predict` or `build` table of a lesson's file. None holds its answer.
"""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple

from explorer.analysis.run import Run
from explorer.arrays import members_by_class
from explorer.errors import ExplorerError
from explorer.lessons.lesson import Exercise, Prediction, Solution
from explorer.lessons.measures import MEASURES, NEVER
from explorer.lessons.moves import MOVES
from explorer.models import find_model
from explorer.prose import counted, listed
from explorer.workspace.document import Document

Table = dict[str, Any]
MAX_GROUPED_NODES = 12
_CHOICES = 4

_HINTS = {
    "collide": "Write down what each of the two hears from its neighbours, one layer at a time. What does this model "
    "keep of that: the counts, the proportions, or only which kinds occur?",
    "first_differ": "Compare their inputs, then their neighbours, then the neighbours' neighbours. Each layer looks "
    "one edge further. If a symmetry swaps the two, no layer will do.",
    "classes": "Start from the inputs. In each layer, split a class wherever its nodes hear different things.",
    "groups": "Go one layer at a time. Two nodes stay together only if they were together and hear the same.",
    "stable_at": "Refine the colours by hand, and stop at the first layer that splits no class. Do not count that one.",
    "tree_size": "Every node of the tree has all its neighbours as children, its own parent too. Add up the levels.",
}
_GENERAL_HINT = "Read the step again, and follow the messages by hand, one layer at a time."


def hint_for(question: Prediction | Exercise) -> str:
    """The author's, or else one on the kind of fact that is asked for."""
    if question.hint:
        return question.hint
    if isinstance(question, Exercise) and question.by_hand:
        return _HINTS["groups"]
    fact = question.fact if isinstance(question, Prediction) else question.goals[-1]
    return _GENERAL_HINT if fact is None else _HINTS.get(fact.measure, _GENERAL_HINT)


@dataclass(frozen=True)
class Situation:
    """What a question is about: the workspace, the selected nodes, and the layer that shows."""

    document: Document
    selection: tuple[int, ...]
    layer: int

    @cached_property
    def run(self) -> Run:
        return Run(self.document.whole, self.document.settings)

    @property
    def word(self) -> str:
        return "layer" if self.run.model.has_weights else "round"

    @property
    def after(self) -> str:
        """Such as "after 2 layers of GIN"."""
        return f"after {counted(self.layer, self.word)} of {self.run.label}"

    @property
    def names(self) -> list[str]:
        return [self.document.whole.names[node] for node in self.selection]

    def pair(self) -> str:
        if len(self.selection) == 2:
            return "nodes {} and {}".format(*self.names)
        if not self.selection and len(self.document.graphs) == 2:
            return "graphs A and B"
        raise ExplorerError("select two nodes on the canvas (Shift+click), or none to ask about two graphs")

    def measure(self, name: str, of: Sequence[str] = ()) -> Any:
        return MEASURES[name].take(self.run, self.layer, of)

    def shuffler(self) -> random.Random:
        """The same question always gets the same choices."""
        graph = self.document.whole
        return random.Random(f"{graph.sources[:50]} {graph.targets[:50]} {self.selection} {self.layer}")


def _numbers_around(situation: Situation, right: int, least: int) -> range:
    first = max(right - situation.shuffler().randrange(_CHOICES), least)
    return range(first, first + _CHOICES)


def _collide(situation: Situation) -> Table:
    return {
        "question": f"Do {situation.pair()} collide {situation.after}?",
        "choices": {"Yes, they collide": True, "No, they differ": False},
        "answer": {"fact": "collide", "of": situation.names, "layer": situation.layer},
    }


def _first_differ(situation: Situation) -> Table:
    question = f"How many {situation.word}s does {situation.run.label} need to tell {situation.pair()} apart?"
    right = situation.measure("first_differ", situation.names)
    numbers = range(1, _CHOICES + 1)
    if right != NEVER and right not in numbers:
        numbers = _numbers_around(situation, right, 0)
    choices = {**{str(number): number for number in numbers}, "No number is enough": NEVER}
    return {"question": question, "choices": choices, "answer": {"fact": "first_differ", "of": situation.names}}


def _counting(situation: Situation, question: str, measure: str, least: int, of: Sequence[str] = ()) -> Table:
    right = situation.measure(measure, of)
    if right is None:
        raise ExplorerError(f"{situation.run.label} gives no answer to this question")
    choices = {str(number): number for number in _numbers_around(situation, right, least)}
    return {
        "question": question,
        "choices": choices,
        "answer": {"fact": measure, "of": list(of), "layer": situation.layer},
    }


def _classes(situation: Situation) -> Table:
    return _counting(situation, f"How many classes of nodes are there {situation.after}?", "classes", 1)


def _stable_at(situation: Situation) -> Table:
    question = f"After how many {situation.word}s of {situation.run.label} do the classes stop changing?"
    return _counting(situation, question, "stable_at", 0)


def _tree_size(situation: Situation) -> Table:
    if len(situation.selection) != 1:
        raise ExplorerError("select one node on the canvas")
    tree = f"the computation tree of node {situation.names[0]}"
    question = f"How many nodes has {tree} at depth {situation.layer}, with its root?"
    return _counting(situation, question, "tree_size", 1, situation.names)


Partition = tuple[tuple[int, ...], ...]


def _sorted_groups(groups: Sequence[Sequence[int]]) -> Partition:
    return tuple(sorted(tuple(sorted(group)) for group in groups if len(group)))


def _near_misses(right: Partition) -> list[Partition]:
    """Two classes merged, or one node parted from its class."""
    found = []
    for first, second in combinations(right, 2):
        found.append(_sorted_groups([*(group for group in right if group not in (first, second)), first + second]))
    for node in (node for group in right if len(group) > 1 for node in group):
        found.append(_sorted_groups([*([other for other in group if other != node] for group in right), [node]]))
    return found


def _groups(situation: Situation) -> Table:
    names = situation.document.whole.names
    if not 3 <= len(names) <= MAX_GROUPED_NODES:
        raise ExplorerError(f"this question needs from 3 to {MAX_GROUPED_NODES} nodes")
    run = situation.run.varied(layers=situation.layer + 1)

    def partition(layer: int) -> Partition:
        return _sorted_groups([members.tolist() for members in members_by_class(run.ideal(layer))])

    right = _sorted_groups([members.tolist() for members in members_by_class(situation.run.ideal(situation.layer))])
    shuffler = situation.shuffler()
    misses = _near_misses(right)
    shuffler.shuffle(misses)
    # The layers before and after make the most tempting wrong answers.
    tempting = partition(max(situation.layer - 1, 0)), partition(situation.layer + 1)
    offered = list(dict.fromkeys([right, *tempting, *misses]))[:_CHOICES]
    shuffler.shuffle(offered)
    choices = {}
    for groups in offered:
        colliding = [" = ".join(names[node] for node in group) for group in groups if len(group) > 1]
        value = " | ".join(" ".join(names[node] for node in group) for group in groups)
        choices[", and ".join(colliding) or "None: all differ"] = value
    answer = {"fact": "groups", "layer": situation.layer}
    return {"question": f"Which nodes collide {situation.after}?", "choices": choices, "answer": answer}


def _build(situation: Situation, allowed: str, aim: str, goal: Table) -> Table:
    after = f"after {counted(situation.layer, 'layer')}" if allowed == "model" else situation.after
    return {
        "task": f"By {MOVES[allowed].title}, make {aim} {after}.",
        "allowed": allowed,
        "goals": [{**goal, "layer": situation.layer}],
    }


def _make_differ(situation: Situation, allowed: str) -> Table:
    goal = {"fact": "collide", "of": situation.names, "is": False, "otherwise": "They still collide."}
    return _build(situation, allowed, f"{situation.pair()} differ", goal)


def _make_collide(situation: Situation, allowed: str) -> Table:
    goal = {"fact": "collide", "of": situation.names, "is": True, "otherwise": "They still differ."}
    return _build(situation, allowed, f"{situation.pair()} collide", goal)


def _make_all_differ(situation: Situation, allowed: str) -> Table:
    goal = {"fact": "classes", "is": situation.document.node_count, "otherwise": "Some nodes still collide."}
    return _build(situation, allowed, "all nodes differ", goal)


def _by_hand(situation: Situation, allowed: str) -> Table:
    if not situation.layer:
        raise ExplorerError("move the timeline to the round that is to be worked")
    return {"task": f"Colour the nodes as round {situation.layer} of 1-WL does.", "by_hand": situation.layer}


class PredictKind(NamedTuple):
    title: str
    make: Callable[[Situation], Table]


class BuildKind(NamedTuple):
    title: str
    #: Also takes the name of the allowed move.
    make: Callable[[Situation, str], Table]


PREDICT_KINDS = {
    "collide": PredictKind("Do these two collide?", _collide),
    "first-differ": PredictKind("How many layers to differ?", _first_differ),
    "groups": PredictKind("Which nodes collide?", _groups),
    "classes": PredictKind("How many classes?", _classes),
    "stable": PredictKind("When is it stable?", _stable_at),
    "tree-size": PredictKind("How large is the tree?", _tree_size),
}
BUILD_KINDS = {
    "make-differ": BuildKind("Make these two differ", _make_differ),
    "make-collide": BuildKind("Make these two collide", _make_collide),
    "make-all-differ": BuildKind("Make all nodes differ", _make_all_differ),
    "by-hand": BuildKind("Work a WL round by hand", _by_hand),
}


def question_keys(kind: str, situation: Situation, allowed: str = "edge") -> Table:
    """The keys of a step that asks this kind of question."""
    if not situation.document.node_count:
        raise ExplorerError("draw or open a graph first")
    if kind in BUILD_KINDS:
        return {"build": {**BUILD_KINDS[kind].make(situation, allowed), "kind": kind}}
    return {"predict": {**PREDICT_KINDS[kind].make(situation), "kind": kind}}


def solution_in_words(solution: Solution) -> str:
    parts = [f"fill bag {side} with {', '.join(bag)}" for side, bag in zip("AB", solution.bags, strict=False)]
    parts += [f"join {first} and {second}" for first, second in solution.join]
    parts += [f"paint {listed(list(names))} {colour}" for colour, names in solution.paint.items()]
    if "model" in solution.changes:
        parts.append(f"choose {find_model(solution.changes['model']).title}")
    else:
        for name, value in solution.changes.items():
            parts.append(f"set {name} to {', '.join(value) if isinstance(value, list) else value}")
    if solution.train:
        parts.append("train the model")
    return "; ".join(parts)
