import json
import re
from dataclasses import replace

import pytest

from explorer.cli.program import run_program
from explorer.errors import ExplorerError
from explorer.lessons import all_lessons, find_lesson, playing
from explorer.lessons.reading import MAX_BYTES
from explorer.models import Settings

SMALL = """
title = "Paths"

[[steps]]
title = "The ends"
graphs = [{ edges = "a-b b-c" }]
settings = { model = "wl", layers = 2 }
claims = [{ fact = "classes", is = 2 }]
[steps.build]
task = "Make the ends differ."
goals = [{ fact = "collide", of = "a c", is = false }]
solution = { paint = { orange = "a" } }
"""


@pytest.fixture
def written(tmp_path):
    def write(text):
        (path := tmp_path / "own.toml").write_text(text, encoding="utf-8")
        return path

    return write


@pytest.mark.parametrize("name", all_lessons())
def test_the_engine_bears_out_every_claim_answer_and_solution(name):
    lesson = find_lesson(name)
    assert playing.problems(lesson) == []
    assert lesson.papers and any(step.claims for step in lesson.steps)
    questions = [step.prediction or step.task for step in lesson.steps if step.question]
    assert questions and all(question.hint for question in questions)


def test_the_command_lists_the_course_in_order(capsys):
    assert run_program(["lessons", "--json"]) == 0
    names = json.loads(capsys.readouterr().out)["lessons"]
    assert len(names) == 20
    assert [find_lesson(str(number)).name for number in range(1, 21)] == names
    assert names[17:] == ["ladder", "smoothing", "squashing"]


@pytest.mark.parametrize(
    ("old", "new", "problem"),
    [
        ("is = 2", "is = 3", "claim 1 says that classes is 3, but the engine finds 2"),
        ('orange = "a"', 'orange = "b"', "the solution does not meet the goals"),
        ('of = "a c"', 'of = "a b"', "done before the learner starts"),
        ('of = "a c"', 'of = "a z"', "'z'"),
    ],
)
def test_a_false_lesson_is_caught(written, old, new, problem):
    assert playing.problems(find_lesson(written(SMALL))) == []
    (found,) = playing.problems(find_lesson(written(SMALL.replace(old, new))))
    assert found.startswith("step 1: ") and problem in found


def test_the_engine_and_not_the_author_decides_a_prediction():
    step = find_lesson("colours").steps[1]
    document = playing.stage(step).document
    mistaken = replace(step.prediction, fact=replace(step.prediction.fact, value=True))
    assert playing.right_choice(mistaken, document).startswith("No")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("claims =", "claim =", "step 1: there is no key 'claim'; did you mean 'claims'"),
        ('"wl"', '"evil.py:Model"', "model must be one of"),
        ('graphs = [{ edges = "a-b b-c" }]', 'project = "../other.gnnx"', "in the lesson's folder"),
        ('graphs = [{ edges = "a-b b-c" }]', "", "the first step needs one of"),
        ('"The ends"', '"\\sum"', "put LaTeX between single quotes"),
        ('"collide", of = "a c"', '"cause", of = "a"', "cause is a fact of two nodes"),
        ("a-b b-c", "a b", "an edge reads a-b"),
        ('"Paths"', '"Paths"\n' + "#" * MAX_BYTES, "limited to"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_lesson_names_its_fault(written, old, new, cause):
    with pytest.raises(ExplorerError, match=cause):
        find_lesson(written(SMALL.replace(old, new)))


#: Figures in the prose that are arithmetic on measured ones, or not of a graph at all.
WORKED_OUT = {
    "deep-sets": {"10": 10, "1010": 10**1 + 10**3, "200": 10**2 + 10**2, "64": Settings().width, "2.5": (3 + 2) / 2},
    "kernel": {"10": 46 - 36, "0.93": round(50 / (56 * 52) ** 0.5, 2)},
    "spectrum": {"12": sum(value**3 for value in (2, 2, -1, -1, -1, -1))},
}


def checked_values(lesson):
    facts = [fact for step in lesson.steps for fact in step.claims]
    facts += [step.prediction.fact for step in lesson.steps if step.prediction and step.prediction.fact]
    return [fact.value for fact in facts], {name for fact in facts for name in fact.of}


def prose(lesson):
    texts = [step.text for step in lesson.steps] + [line for step in lesson.steps for line in step.formula]
    texts += [part.explanation for step in lesson.steps for part in (step.prediction, step.task) if part]
    return re.sub(r"[Ll]esson \d+", "", " ".join(" ".join(texts).split())).replace("−", "-")


@pytest.mark.parametrize("name", all_lessons())
def test_the_figures_in_a_lessons_prose_are_claims_that_the_engine_checks(name):
    lesson = find_lesson(name)
    values, node_names = checked_values(lesson)
    numbers = {entry for value in values for entry in (value if isinstance(value, list) else [value])}
    worked_out = WORKED_OUT.get(name, {})
    assert all(float(figure) == value for figure, value in worked_out.items())
    for figure in re.findall(r"\d+\.\d+|\d\d+", prose(lesson)):
        assert float(figure) in numbers or figure in node_names or figure in worked_out, figure
    for sequence in re.findall(r"-?\d+(?:, -?\d+){4,}", prose(lesson)):
        assert [int(entry) for entry in sequence.split(", ")] in values, sequence


@pytest.mark.parametrize("name", all_lessons())
def test_what_a_step_says_of_the_canvas_holds_before_and_after_its_answer(name):
    for step in find_lesson(name).steps:
        staged = playing.stage(step)
        layers = {staged.state.get("layer", staged.document.settings.layers)}
        text = step.text
        if step.prediction:
            layers.add(step.prediction.layer)
            text += step.prediction.question
        for number in re.findall(r"canvas shows (?:round|layer) (\d+)", text):
            assert layers == {int(number)}, step.title
        if re.search(r"\b(?:is|are|two) (?:yellow|blue|green|orange|red)\b", text):
            assert layers == {0} or "layer 0" in " ".join(text.split()), step.title
