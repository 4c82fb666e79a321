"""The lesson editor: a column beside the workspace, in which a teacher makes steps out of what the window shows."""

from __future__ import annotations

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from PySide6.QtCore import QSignalBlocker, QSize, Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QLineEdit, QListWidget, QMenu, QMessageBox, QPushButton

from explorer.errors import ExplorerError, LimitError
from explorer.lessons import drafts
from explorer.lessons.drafts import OWN_CHOICES, Draft, DraftStep
from explorer.lessons.lesson import Snapshot
from explorer.lessons.packing import MAX_STEPS
from explorer.lessons.questions import BUILD_KINDS, PREDICT_KINDS, Table
from explorer.library import all_examples
from explorer.ui.empty_state import Absence, EmptyState
from explorer.ui.menus.presentation import name_the_keys
from explorer.ui.panels.lesson import player
from explorer.ui.panels.lesson_files import DraftFiles
from explorer.ui.panels.lesson_step_form import StepForm
from explorer.ui.registry import MenuAction, Panel
from explorer.ui.theme import GAP, MARGIN
from explorer.ui.widgets import button, card, close_button, column, holder, label, row, scale_type, scrolling, set_role
from explorer.ui.wording import sentence
from explorer.workspace import loading
from explorer.workspace.document import Document

if TYPE_CHECKING:
    from explorer.ui.window import Window

_MIN_STEPS_IN_VIEW = 4
#: A taller editor lists one more step for each so many pixels, and a much taller one has larger type.
_USUAL_HEIGHT = 680
_HEIGHT_PER_STEP = 70
_LARGE = QSize(400, 900)
_LARGE_ZOOM = 1.15
_INTRODUCTION = Absence(
    "No steps yet",
    "A step keeps what the window shows: the graphs, the model, the selected nodes, the layer and the view. Arrange "
    "these, then press Add step. A step without a question is a slide.",
)


def _is_on_first_screen(step: DraftStep) -> bool:
    """Whether it asks for a prediction about the very pair that the app opens on, with its verdict."""
    example = next(iter(all_examples().values()))
    first = loading.example_drawings(example)[0].graph
    graph = step.snapshot.document.graphs[0]
    if step.kind not in PREDICT_KINDS or graph.node_count != first.node_count:
        return False
    has_same_edges = np.array_equal(graph.sources, first.sources) and np.array_equal(graph.targets, first.targets)
    return has_same_edges and set(step.snapshot.state.get("selection", ())) == set(map(first.index, example.select))


class LessonEditor(QFrame):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window = window
        self._session = window.session
        self.draft = Draft()
        self.index = -1
        #: What the window showed when it was last in step with the current step.
        self._shown: Snapshot | None = None
        self._is_previewing = False
        self._is_presenting = False
        self._owes_key_hint = False
        self.files = DraftFiles(window, self)
        set_role(self, "side")
        self._build_widgets()
        self._lay_out()
        session = self._session
        for signal in (
            session.document_changed,
            session.selection_changed,
            session.layer_changed,
            session.view_changed,
        ):
            signal.connect(self._follow_window)
        session.layout_changed.connect(self._follow_layout)
        player(window).moved.connect(self._follow_preview)
        self.show_draft(self.draft)

    def _build_widgets(self) -> None:
        self.heading = label("Lesson editor", "heading", wrap=False)
        self.title = QLineEdit(placeholderText="The lesson's title")
        self.title.textEdited.connect(lambda title: self._change(title=title))
        self.steps = QListWidget()
        self.steps.setAccessibleName("Steps")
        self.steps.setFrameShape(QFrame.Shape.NoFrame)
        self.steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        # Queued, since picking refills the list, which must not happen inside its own click.
        self.steps.currentRowChanged.connect(self._pick, Qt.ConnectionType.QueuedConnection)
        self.add = button("Add step", self.add_step, "What the window shows becomes a step, after this one.", True)
        self.up = button("↑", partial(self._shift, -1), "Move this step up")
        self.down = button("↓", partial(self._shift, 1), "Move this step down")
        self.remove = button("Remove", self._remove)
        self.update_step = button("Update step", self._update, "This step takes what the window shows now.")
        self._difference = label("The window differs from this step.", "small")
        self._notice = card(row(self._difference, self.update_step, margin=GAP // 2), "notice")
        self.refusal = label(role="bad")
        self._introduction = EmptyState(self._session)
        self.form = StepForm()
        self.form.edited.connect(self._take_edit)
        self.form.kind_chosen.connect(self._choose_kind)
        self.reveals = QCheckBox("Give students a Show answer button")
        self.reveals.clicked.connect(lambda checked: self._change(reveals=checked))
        self.more = QPushButton("File ▾")
        menu = QMenu(self.more)
        for title, command in self.files.commands():
            menu.addAction(title, command)
        self.more.setMenu(menu)
        self.preview = button("Preview", self.play, "Play the lesson from this step.")
        self.present = button("Present", self.present_all, "From the first step, on the whole screen (F5)")
        self.save = button("Save", self.files.save, "As one file to hand out (Ctrl+S)")

    def _lay_out(self) -> None:
        top = row(self.heading, None, close_button(self._close, "Close the editor"))
        content = column(self.form)
        content.setContentsMargins(0, 0, GAP // 2, 0)
        self.scroller = scrolling(holder(content))
        order = row(self.add, self.up, self.down, self.remove, gap=GAP // 2)
        bottom = row(self.more, self.preview, self.present, self.save, gap=GAP // 2)
        notices = self.refusal, self._notice
        middle = self._introduction, self.scroller
        layout = column(top, self.title, order, self.steps, *notices, *middle, self.reveals, bottom, gap=6)
        layout.setContentsMargins(MARGIN, GAP // 2, MARGIN, MARGIN)
        for part in middle:
            layout.setStretchFactor(part, 1)
        self.setLayout(layout)

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_large = self.width() >= _LARGE.width() and self.height() >= _LARGE.height()
        scale_type(self, _LARGE_ZOOM if is_large else 1)
        self._fit_steps()

    def _fit_steps(self) -> None:
        most = _MIN_STEPS_IN_VIEW + max(self.height() - _USUAL_HEIGHT, 0) // _HEIGHT_PER_STEP
        self.steps.setFixedHeight(min(self.steps.count(), most) * max(self.steps.sizeHintForRow(0), 0))

    # The draft

    @property
    def step(self) -> DraftStep:
        return self.draft.steps[self.index]

    def show_draft(self, draft: Draft) -> None:
        self.draft = draft
        self.title.setText(draft.title)
        self.reveals.setChecked(draft.reveals)
        self._select(0 if draft.steps else -1)
        self._stage()

    def _change(self, **changes: Any) -> None:
        self.draft = replace(self.draft, **changes)
        self._list_steps()

    def _put(self, step: DraftStep) -> None:
        steps = list(self.draft.steps)
        steps[self.index] = step
        self._change(steps=tuple(steps))
        self.form.follow(step)

    def _list_steps(self) -> None:
        steps = self.draft.steps
        with QSignalBlocker(self.steps):
            self.steps.clear()
            for number, step in enumerate(steps, 1):
                title = f"{number}. {step.keys.get('title') or 'Untitled'}"
                if step.refusal:
                    title = f"⚠ {title}  · needs mending"
                elif step.kind:
                    title = f"{title}  · question"
                self.steps.addItem(title)
            self.steps.setCurrentRow(self.index)
        self._fit_steps()
        self.up.setEnabled(self.index > 0)
        self.down.setEnabled(self.index < len(steps) - 1)
        for part in (self.remove, self.preview, self.present, self.save):
            part.setEnabled(bool(steps))
        self.steps.setVisible(bool(steps))
        self.scroller.setVisible(bool(steps))
        self._introduction.explain(None if steps else _INTRODUCTION)
        self.refusal.setText(self.step.refusal if steps else "")
        self.refusal.setVisible(bool(self.refusal.text()))
        self.show_whether_saved()

    def show_whether_saved(self) -> None:
        self.heading.setText("Lesson editor · not saved" if self.files.unsaved else "Lesson editor")

    def _select(self, index: int) -> None:
        self._session.jobs.drop_keyed((self, "question"))
        self.index = index
        self._list_steps()
        if index >= 0:
            self.form.show_step(self.step)
            self._work_out_answer()

    # The window and the current step

    def _snapshot(self) -> Snapshot:
        document = self._session.document
        # A step needs neither the rest of a data set nor the weights of earlier epochs.
        return Snapshot(Document(document.drawings, document.settings), deepcopy(self._session.state()))

    def _graphs_differ(self) -> bool:
        if self.index < 0 or self._shown is None:
            return False
        document = self._session.document
        return (document.drawings, document.settings) != (self._shown.document.drawings, self._shown.document.settings)

    def _follow_window(self) -> None:
        has_step = self.index >= 0 and self._shown is not None
        differs = self._shown is not None and (self._graphs_differ() or self._session.state() != self._shown.state)
        self._notice.setVisible(has_step and differs)
        is_waiting = has_step and bool(self.step.kind) and not self.step.question
        if is_waiting and differs and self.isVisible() and not self._graphs_differ():  # as for the nodes to be selected
            self._update()

    def _note_in_step(self) -> None:
        self._shown = self._snapshot()
        self._notice.hide()

    def _stage(self) -> None:
        self._shown = None
        if self.index >= 0:
            self._session.open(self.step.snapshot.document, "Show a step", state=deepcopy(self.step.snapshot.state))
        self._note_in_step()

    def _take_window(self) -> Snapshot:
        if self._session.has_own_model:
            raise ExplorerError("a lesson may hold no code, so choose one of the built-in models")
        history = self._session.history
        if history.current.origin.path is None:
            history.current.origin.document = self._session.document  # the lesson has it now, so nothing need ask
        self._note_in_step()
        self._window.refresh_actions()
        return self._snapshot()

    def settle_changes(self) -> bool:
        """Before the window leaves the current step. False if the teacher cancels."""
        if not self._graphs_differ():
            return True
        box = QMessageBox(QMessageBox.Icon.Question, "Lesson editor", "", parent=self._window)
        box.setText(f"The graphs or the model differ from those of step {self.index + 1}.")
        roles = QMessageBox.ButtonRole
        box.addButton("Update the step", roles.AcceptRole)
        box.addButton("Leave it as it was", roles.DestructiveRole)
        box.addButton("Cancel", roles.RejectRole)
        box.exec()
        role = box.buttonRole(box.clickedButton())
        box.deleteLater()
        if role == roles.AcceptRole:
            self._update()
            if self.step.kind:  # the teacher should see the new answer before going on
                return False
        elif role == roles.DestructiveRole:
            self._stage()
        return role in (roles.AcceptRole, roles.DestructiveRole)

    # Steps

    def add_step(self) -> None:
        try:
            if len(self.draft.steps) >= MAX_STEPS:
                raise LimitError(f"a lesson is limited to {MAX_STEPS} steps")
            step = DraftStep(self._take_window(), {})
        except ExplorerError as error:
            self._session.report(error)
            return
        self._insert(self.index + 1, step)
        self._session.arrange(browsing=False)
        self.scroller.verticalScrollBar().setValue(0)
        self.form.title.setFocus()

    def _insert(self, index: int, step: DraftStep) -> None:
        steps = list(self.draft.steps)
        steps.insert(index, step)
        self.draft = replace(self.draft, steps=tuple(steps))
        self._select(min(index, len(steps) - 1))

    def _pick(self, index: int) -> None:
        if index >= 0 and self.settle_changes():
            self._select(index)
            self._stage()
        else:
            self._list_steps()

    def _shift(self, by: int) -> None:
        steps = list(self.draft.steps)
        steps.insert(self.index + by, steps.pop(self.index))
        self.draft = replace(self.draft, steps=tuple(steps))
        self._select(self.index + by)

    def _remove(self) -> None:
        index = self.index
        steps = list(self.draft.steps)
        removed = steps.pop(index)
        self.draft = replace(self.draft, steps=tuple(steps))
        self._select(min(index, len(steps) - 1))
        self._stage()

        def restore() -> None:
            self._insert(index, removed)
            self._stage()

        self._session.say(f"Removed step {index + 1}.", ("Bring it back", restore))

    def _update(self) -> None:
        try:
            self._put(replace(self.step, snapshot=self._take_window()))
        except ExplorerError as error:
            self._session.report(error)
            return
        self._word_question()

    def _take_edit(self, step: DraftStep) -> None:
        self._put(step)
        if step.kind == OWN_CHOICES:
            self._work_out_answer()

    # Questions

    def _choose_kind(self) -> None:
        kind = self.form.kind.value
        if kind != self.step.kind:
            self._put(drafts.with_kind(self.step, kind))
            self.form.show_question(self.step)
        self._update()

    def _ask(self, function: Callable[..., Any], *arguments: Any, **more: Any) -> None:
        self.form.show_answer("Working out the answer…")
        self._session.jobs.drop_keyed((self, "question"))
        may_take_long = "build" in self.step.keys  # a search for a solution would hold up the views
        submit = self._session.start if may_take_long else self._session.ask
        submit(function, *arguments, activity="Answering", key=(self, "question"), **more)

    def _word_question(self) -> None:
        if self.step.kind in PREDICT_KINDS or self.step.kind in BUILD_KINDS:
            self._ask(drafts.worded, self.step, self.form.allowed.value, done=self._take_wording, failed=self._unworded)
        else:
            self._work_out_answer()

    def _take_wording(self, keys: Table) -> None:
        self._put(drafts.with_question(self.step, keys))
        self.form.show_question(self.step)
        self._work_out_answer()

    def _unworded(self, error: ExplorerError) -> None:
        self._put(drafts.with_kind(self.step, self.step.kind))
        self.form.show_question(self.step)
        self._note_refusal(sentence(error))

    def _note_refusal(self, refusal: str) -> None:
        self.form.show_answer("")
        if refusal != self.step.refusal:
            self._put(replace(self.step, refusal=refusal))

    def _work_out_answer(self) -> None:
        if not self.step.kind or self.step.kind == OWN_CHOICES:
            self._session.jobs.drop_keyed((self, "question"))
            self.form.show_answer("You say which answer is right." if self.step.kind else "")
            self._bring_up_question()
        elif not self.step.question:
            self._word_question()
        else:
            self._ask(drafts.draft_answer, self.step, done=self._show_answer, failed=self._unanswerable)

    def _show_answer(self, answer: str) -> None:
        self._note_refusal("")
        self.form.show_answer(f"Answer: {answer}", "good")
        self.form.given_away.setVisible(_is_on_first_screen(self.step))
        self._bring_up_question()

    def _unanswerable(self, error: ExplorerError) -> None:
        self._note_refusal(f"{sentence(error)} After a change, press Update step.")

    def _bring_up_question(self) -> None:
        if self.form.kind.hasFocus() or self.form.allowed.hasFocus():
            QTimer.singleShot(30, self, self._scroll_to_question)  # once the new fields have their places

    def _scroll_to_question(self) -> None:
        self.scroller.verticalScrollBar().setValue(self.form.y() + self.form.question_field.y())

    # Previewing and closing

    def play(self, from_start: bool = False) -> None:
        if not self.settle_changes():
            return
        try:
            lesson = drafts.lesson_of(self.draft)
        except ExplorerError as error:
            self._session.report(error)
            return
        player(self._window).play(lesson, 0 if from_start else self.index)
        self._is_previewing = player(self._window).lesson is lesson

    def present_all(self) -> None:
        self.play(from_start=True)
        if self._is_previewing:
            self._is_presenting = True
            self._session.arrange(presenting=True)
            self._window.stage.active.setFocus()
            self._owes_key_hint = True

    def _follow_layout(self) -> None:
        """A presentation that began in the editor ends there."""
        if self._is_presenting and not self._session.layout.presenting:
            self._is_presenting = False
            player(self._window).end_lesson()

    def _follow_preview(self) -> None:
        if self._owes_key_hint and self._is_presenting and player(self._window).is_set_up:
            self._owes_key_hint = False
            name_the_keys(self._window)  # only now, since setting up a step clears the banner
        if self._is_previewing and player(self._window).lesson is None:
            self._is_previewing = False
            self._stage()

    def _close(self) -> None:
        if self.files.may_drop_draft():
            self.files.start_anew()
            self._session.arrange(authoring=False)


def editor(window: Window) -> LessonEditor:
    return cast(LessonEditor, window.panel("lesson-editor"))


def _open_editor(window: Window) -> LessonEditor:
    player(window).end_lesson()
    window.session.arrange(authoring=True, browsing=False, presenting=False)
    return editor(window)


def _edit_running(window: Window) -> None:
    lesson = player(window).lesson
    opened = _open_editor(window)
    if lesson is not None and lesson.name and opened.files.may_drop_draft():
        opened.files.load(lesson.name)


def _may_edit_running(window: Window) -> bool:
    """The editor shows the answers, so a lesson that withholds them is opened only from its File menu."""
    lesson = player(window).lesson
    return lesson is not None and lesson.reveals


PANELS = (Panel("lesson-editor", "Lesson editor", LessonEditor, "page"),)
ACTIONS = (
    MenuAction("lesson-edit", "Lessons", "Make an exercise or slides", _open_editor, (), "Open the lesson editor.", 31),
    MenuAction("lesson-adapt", "Lessons", "Edit this lesson", _edit_running, (), "", 32, _may_edit_running),
    MenuAction(
        "lesson-record",
        "Lessons",
        "Add the window as a step",
        lambda window: _open_editor(window).add_step(),
        "Ctrl+Alt+S",
        "Of the lesson in the editor.",
        33,
    ),
    MenuAction(
        "lesson-present",
        "Lessons",
        "Present my lesson",
        lambda window: editor(window).present_all(),
        rank=34,
        enabled=lambda window: window.session.layout.authoring and not window.session.layout.in_lesson,
    ),
)
