"""A lesson as the editor holds it. Each step has its own snapshot, so steps can be moved and removed freely."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from explorer.errors import ExplorerError
from explorer.files import Stamp
from explorer.lessons import find_lesson, packing, playing
from explorer.lessons.lesson import Fact, Lesson, Snapshot, Step
from explorer.lessons.questions import BUILD_KINDS, PREDICT_KINDS, Situation, Table, question_keys, solution_in_words
from explorer.lessons.reading import lesson_from
from explorer.lessons.set_ups import SET_UP_KEYS
from explorer.models import all_models

#: The kinds of question that the engine does not word: the teacher's own choices, and one from a hand-written file.
OWN_CHOICES = "own"
AS_WRITTEN = "written"


@dataclass(frozen=True)
class DraftStep:
    snapshot: Snapshot
    #: The step's keys in the file, but for those that the snapshot stands for.
    keys: Mapping[str, Any]
    #: "" without a question; else one of `questions`' kinds, or of the two above.
    kind: str = ""
    #: The engine's own wording, which names the model; None until it has been asked.
    worded_as: str | None = None
    #: Why the engine cannot set or answer the question, and what to do about it.
    refusal: str = ""

    @property
    def question_key(self) -> str:
        return "build" if "build" in self.keys else "predict"

    @property
    def question(self) -> Table:
        return dict(self.keys.get(self.question_key, {}))


@dataclass(frozen=True)
class Draft:
    title: str = "My lesson"
    steps: tuple[DraftStep, ...] = ()
    reveals: bool = True
    #: Keys that the editor keeps, though it does not show them.
    other_keys: Mapping[str, Any] = field(default_factory=dict)


def _contents(draft: Draft) -> tuple[dict[str, Any], dict[str, Snapshot]]:
    steps = []
    projects = {}
    for number, step in enumerate(draft.steps, 1):
        if step.kind and not step.question:
            raise ExplorerError(f"step {number} has no question yet; complete it, or choose “No question”")
        choices = step.question.get("choices", {})
        if step.kind == OWN_CHOICES and not (
            step.question.get("question") and len(choices) > 1 and any(choices.values())
        ):
            raise ExplorerError(f"step {number} needs a wording, a right answer and at least one wrong answer")
        if step.snapshot.document.settings.model not in all_models():
            raise ExplorerError(f"step {number} uses a model of your own, and a lesson may hold no code")
        name = f"steps/{number}.gnnx"
        projects[name] = step.snapshot
        title = step.keys.get("title", "").strip() or f"Step {number}"
        steps.append({**step.keys, "title": title, "project": name})
    if not steps:
        raise ExplorerError("add a step first")
    title = draft.title.strip() or Draft.title
    return {**draft.other_keys, "title": title, "reveals": draft.reveals, "steps": steps}, projects


def lesson_of(draft: Draft) -> Lesson:
    """It has no name, since it is no file."""
    return lesson_from(*_contents(draft), name="", place=draft.title or Draft.title)


def save_draft(draft: Draft, path: Path, read_as: Stamp | None = None) -> None:
    """Only a lesson that the engine can play through is written."""
    problems = playing.problems(lesson_of(draft))
    if problems:
        raise ExplorerError(f"not saved: {'; '.join(problems)}")
    packing.write_packed(path, *_contents(draft), read_as)


def _draft_step(step: Step) -> DraftStep:
    staged = playing.stage(step)
    keys = {key: value for key, value in step.written.items() if key not in SET_UP_KEYS}
    if step.task is not None:
        keys["build"] = {**keys["build"], "shows_view": step.task.shows_view}
    draft = DraftStep(Snapshot(staged.document, staged.state), keys)
    if not step.question:
        return draft
    draft = replace(draft, kind=str(draft.question.get("kind", AS_WRITTEN)))
    if draft.kind not in (*PREDICT_KINDS, *BUILD_KINDS):
        return draft
    [question] = worded(draft, draft.question.get("allowed", "edge")).values()
    return replace(draft, worded_as=question.get("question", question.get("task")))


def open_draft(name: str) -> Draft:
    lesson = find_lesson(name)
    other_keys = {"summary": lesson.summary, "papers": list(lesson.papers)}
    return Draft(lesson.title, tuple(map(_draft_step, lesson.steps)), lesson.reveals, other_keys)


def own_choices(right: str, wrong: str) -> dict[str, bool]:
    """`wrong` has one on each line. They are sorted, so that the right one's place does not give it away."""
    lines = {line.strip() for line in (right, *wrong.splitlines())} - {""}
    return {line: line == right.strip() for line in sorted(lines, key=str.casefold)}


def _done_already(goal: Fact) -> str:
    where = "" if goal.layer is None else f" at layer {goal.layer}"
    if goal.measure == "collide" and goal.value:
        return f"they already collide{where}: move the timeline to a later layer, or select others"
    if goal.measure == "collide":
        return f"they already differ{where}: move the timeline to an earlier layer, or select others"
    return f"that is so already{where}: change the graph or the layer"


def answer_in_words(step: Step) -> str:
    document = playing.stage(replace(step, formula=())).document
    if step.prediction is not None:
        return playing.right_choice(step.prediction, document)
    assert step.task is not None
    if step.task.by_hand:
        round_number = step.task.by_hand
        groups = Situation(document.with_settings(model="wl", layers=round_number), (), round_number).measure("groups")
        return "one colour for each of {" + groups.replace(" | ", "}, {") + "}"
    if playing.unmet(step.task.goals, document) is None:
        raise ExplorerError(_done_already(step.task.goals[-1]))
    return f"for example, {solution_in_words(playing.solution_of(step.task, document))}"


def worded(step: DraftStep, allowed: str) -> Table:
    """The keys of the step's kind of question, about what its snapshot shows."""
    document = step.snapshot.document
    state = step.snapshot.state
    situation = Situation(document, tuple(state.get("selection", ())), 0)
    layer = min(state.get("layer", situation.run.depth), situation.run.depth)
    return question_keys(step.kind, replace(situation, layer=layer), allowed)


def with_kind(step: DraftStep, kind: str) -> DraftStep:
    """Without its question, or with an empty one of the teacher's own. What the file claimed of the step goes too."""
    keys = {key: value for key, value in step.keys.items() if key not in ("predict", "build", "claims")}
    if kind == OWN_CHOICES:
        keys["predict"] = {"kind": kind}
    return replace(step, keys=keys, kind=kind, refusal="")


def with_question(step: DraftStep, keys: Table) -> DraftStep:
    """The teacher's hint and explanation stay. So does their wording, while the question asks the same."""
    [(key, question)] = keys.items()
    old = step.question
    kept = ["hint", "explanation"]
    worded_as = question.get("question", question.get("task"))
    if worded_as == step.worded_as:
        kept += ["question", "task"]
    question = question | {part: old[part] for part in kept if part in old}
    return replace(step, keys={**step.keys, key: question}, worded_as=worded_as)


def draft_answer(step: DraftStep) -> str:
    return answer_in_words(lesson_of(Draft(steps=(step,))).steps[0])
