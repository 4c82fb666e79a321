import csv
import json
import sys
import zipfile
from dataclasses import replace

import networkx as nx
import numpy as np
import pytest

from explorer.cli.program import run_program
from explorer.errors import ExplorerError, LimitError
from explorer.files import stamp_of
from explorer.lessons import drafts, evidence, find_lesson, packing, playing, worksheet
from explorer.lessons.answers import Answer, AnswerSheet, judged_attempt, question_ids, write_answers
from explorer.lessons.drafts import Draft, DraftStep
from explorer.lessons.lesson import Snapshot
from explorer.lessons.markup import with_local_keys
from explorer.library.worked import described_graph
from explorer.models import Settings
from explorer.workspace import editing
from explorer.workspace.document import Document, Drawing
from tests.promises import programs

PATH = Document((Drawing.of(described_graph({"edges": "a-b b-c c-d d-e"})),), Settings(model="wl", layers=3))


def asking(kind, selection=(), layer=2, allowed="edge", title="Step"):
    step = DraftStep(Snapshot(PATH, {"selection": list(selection), "layer": layer}), {"title": title}, kind)
    return drafts.with_question(step, drafts.worded(step, allowed))


@pytest.fixture
def exercise(tmp_path):
    steps = asking("collide", (1, 2), 1, title="<script>x</script>"), asking("classes"), asking("make-differ", (0, 4))
    drafts.save_draft(Draft("Paths", steps), tmp_path / "paths.gnnl")
    return tmp_path / "paths.gnnl"


@pytest.mark.parametrize(
    ("step", "answer"),
    [
        (("collide", (1, 2), 1), "Yes, they collide"),
        (("collide", (1, 2), 2), "No, they differ"),
        (("first-differ", (1, 2)), "2"),
        (("first-differ", (0, 4)), "No number is enough"),
        (("groups", (), 1), "a = e, and b = c = d"),
        (("classes",), "3"),
        (("stable",), "2"),
        (("tree-size", (0,)), "4"),
        (("make-differ", (0, 4)), "for example, join a and c"),
        (("make-collide", (0, 2)), "for example, join a and d"),
        (("by-hand", (), 1), "one colour for each of {a e}, {b c d}"),
    ],
)
def test_the_engine_answers_questions_on_a_path(step, answer):
    assert drafts.draft_answer(asking(*step)) == answer


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (("collide", (1,)), "select two nodes"),
        (("make-differ", (0, 1)), "already differ at layer 2: move the timeline"),
        (("make-collide", (0, 1), 2, "paint"), "cannot be done by painting one node"),
    ],
)
def test_a_question_without_an_answer_is_refused(step, cause):
    with pytest.raises(ExplorerError, match=cause):
        drafts.draft_answer(asking(*step))


def test_only_the_allowed_move_solves_a_task(exercise):
    task = find_lesson(exercise).steps[2].task
    joined = editing.join(PATH, [0, 2])
    assert playing.fault_in(task, PATH, joined) is None
    assert playing.fault_in(task, PATH, editing.join(PATH, [1, 3])) == "They still collide."
    for other in (editing.paint(PATH, [0], "red"), editing.join(joined, [0, 3]), joined.with_settings(model="gin")):
        assert playing.fault_in(task, PATH, other).startswith("Add just one edge")


def wl_colours(graph, rounds):
    nx.set_node_attributes(graph, "x", "start")
    hashes = nx.weisfeiler_lehman_subgraph_hashes(graph, node_attr="start", iterations=rounds)
    return {node: found[-1] for node, found in hashes.items()}


@pytest.mark.parametrize("seed", range(1, 7))
def test_practice_agrees_with_networkx(seed):
    lesson = find_lesson(f"practice-{seed}")
    assert playing.problems(lesson) == []
    groups, depth = lesson.steps[:2]
    graph = nx.Graph(edge.split("-") for edge in groups.written["graphs"][0]["edges"].split())
    classes = nx.utils.groups(wl_colours(graph, 2)).values()
    colliding = sorted(" = ".join(sorted(members)) for members in classes if len(members) > 1)
    assert drafts.answer_in_words(groups) == (", and ".join(colliding) or "None: all differ")

    graph = nx.Graph(edge.split("-") for edge in depth.written["graphs"][0]["edges"].split())
    first, second = depth.set_up.select
    apart = [str(k) for k in range(1, 9) if wl_colours(graph, k)[first] != wl_colours(graph, k)[second]]
    assert drafts.answer_in_words(depth) == next(iter(apart), "No number is enough")


def test_a_seed_gives_one_round():
    from explorer.lessons.practice import practice_round

    first, again, other = ([step.written for step in practice_round.__wrapped__(seed).steps] for seed in (4, 4, 5))
    assert first == again != other


def test_the_file_holds_no_answer_and_opens_for_editing_again(exercise):
    with zipfile.ZipFile(exercise) as archive:
        steps = json.loads(archive.read("lesson.json"))["lesson"]["steps"]
    assert "is" not in steps[0]["predict"]["answer"] and "solution" not in steps[2]["build"]
    assert [step.kind for step in drafts.open_draft(str(exercise)).steps] == ["collide", "classes", "make-differ"]


@pytest.mark.parametrize("source", [programs.RELEASE / "lesson.toml", "multisets"])
def test_a_hand_written_lesson_can_be_reordered_and_packed(source, tmp_path):
    draft = drafts.open_draft(str(source))
    drafts.save_draft(replace(draft, steps=draft.steps[::-1]), tmp_path / "new.gnnl")
    packed = find_lesson(tmp_path / "new.gnnl")
    assert playing.problems(packed) == []
    for old, new in zip(find_lesson(source).steps, packed.steps[::-1], strict=True):
        assert (old.title, old.text, old.formula, old.question) == (new.title, new.text, new.formula, new.question)
        assert playing.stage(old).document.whole.names == playing.stage(new).document.whole.names


def test_a_failed_save_leaves_the_file_as_it_was(exercise, monkeypatch):
    before = exercise.read_bytes()
    draft = drafts.open_draft(str(exercise))
    bad_formula = replace(draft.steps[0], keys={"formula": r"\frac{"}, kind="")
    own_model = DraftStep(Snapshot(PATH.with_settings(model="mine.py:Net"), {}), {})
    for step, cause in ((bad_formula, "cannot be typeset"), (own_model, "no code")):
        with pytest.raises(ExplorerError, match=cause):
            drafts.save_draft(replace(draft, steps=(step,)), exercise)
    with pytest.raises(ExplorerError, match="changed on disk"):
        drafts.save_draft(draft, exercise, stamp_of(exercise)._replace(size=1))
    exercise.chmod(0o444)
    with pytest.raises(ExplorerError, match="read-only"):
        drafts.save_draft(draft, exercise)
    assert exercise.read_bytes() == before and list(exercise.parent.iterdir()) == [exercise]
    monkeypatch.setattr(packing, "MAX_BYTES", 1000)
    with pytest.raises(LimitError, match="limit"):
        find_lesson(exercise)


def test_a_file_that_was_cut_short_is_named(exercise):
    exercise.write_bytes(exercise.read_bytes()[:500])
    with pytest.raises(ExplorerError, match="not a whole lesson file"):
        find_lesson(exercise)


def test_the_key_pictures_what_its_answers_say():
    lesson = drafts.lesson_of(Draft(steps=(asking("first-differ", (1, 2), 1), asking("make-differ", (0, 4)))))
    key = worksheet.paper_html(lesson, is_key=True)
    assert "after 1 round" not in key and "only b has a neighbour of degree 1" in key

    step = lesson.steps[1]
    picture = evidence.answer_picture(step, playing.stage(step))
    for height, bowed in ((0, [[0, 2]]), (1, [])):
        positions = np.array([[0, 0], [1, height], [2, 0], [3, 0], [4, 0]], dtype=float)
        document = picture.document.with_drawing(0, replace(picture.document.drawings[0], positions=positions))
        [mark] = worksheet.added_edge_overlay(replace(picture, document=document)).highlights
        assert mark.links.tolist() == bowed and len(mark.edges) == 1 - len(bowed)


def test_the_worksheet_asks_and_only_the_key_answers(exercise, tmp_path):
    sheet, key = tmp_path / "sheet.html", tmp_path / "key.html"
    assert run_program(["lessons", str(exercise), "--worksheet", str(sheet), "--key", str(key)]) == 0
    asked, answered = sheet.read_text(encoding="utf-8"), key.read_text(encoding="utf-8")
    assert asked.count("<section>") == asked.count("The input to 1-WL: all nodes start alike</figcaption>") == 3
    assert "Answer" not in asked and "join a" not in asked and "<script>" not in asked + answered
    assert "Answer: Yes, they collide" in answered and "Answer: 3" in answered and "join a and c" in answered
    assert run_program(["lessons", str(exercise), "--worksheet", str(sheet), "--key", str(sheet)]) == 2


def test_marking_checks_every_answer_again(exercise, tmp_path, capsys):
    lesson = find_lesson(exercise)
    folder = tmp_path / "class"
    folder.mkdir()

    def built(*ends):
        return judged_attempt(lesson.steps[2].task, PATH, editing.join(PATH, ends))[1]

    students = {
        "Ada": [Answer(["Yes, they collide"]), Answer(["4", "3"]), Answer(built=built(1, 4))],
        "=SUM(A1)": [
            Answer(["No, they differ"], right=True),
            Answer(shown=True),
            Answer(built=built(1, 3), right=True),
        ],
        "Cy": [],
    }
    for number, (name, answers) in enumerate(students.items()):
        by_id = dict(zip(question_ids(lesson).values(), answers, strict=False))
        write_answers(AnswerSheet("Paths", name, by_id), folder / f"{number}.gnna")
    write_answers(AnswerSheet("Cycles", "Di", {"0": Answer(["1"])}), folder / "3.gnna")
    (folder / "4.gnna").write_text("{")

    assert run_program(["mark", str(exercise), str(folder), "--json", "--out", str(tmp_path / "marks.csv")]) == 0
    marked = json.loads(capsys.readouterr().out)["students"]
    assert [each["marks"] for each in marked[:3]] == [
        ["right", "retried", "right"],
        ["wrong", "shown", "wrong"],
        ["blank", "blank", "blank"],
    ]
    assert "another lesson" in marked[3]["problem"] and "not a whole file" in marked[4]["problem"]
    rows = list(csv.DictReader((tmp_path / "marks.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [(row["student"], row["right"]) for row in rows[:2]] == [("Ada", "2"), ("'=SUM(A1)", "0")]


def test_macos_reads_cmd(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    assert with_local_keys("Ctrl+Z undoes.") == "Cmd+Z undoes."
