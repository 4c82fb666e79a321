"""The steps of the user's model on one input, and which of them are its message-passing layers."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from explorer.arrays import Array, class_count
from explorer.models.custom.empirical_partition import overlapping
from explorer.models.custom.steps import TraceStep


def _holds(module: TraceStep, step: TraceStep) -> bool:
    return f"{step.seen.module}.".startswith(f"{module.seen.module}.")


@dataclass(frozen=True, eq=False)
class Trace:
    steps: list[TraceStep]
    output: TraceStep
    #: Rows count as equal within this share of their size.
    tolerance: float
    #: The inputs that the model read: the columns of each, or None for all.
    read: dict[str, set[int] | None]
    _classes: dict[tuple[int, float], Array] = field(default_factory=dict)

    @property
    def node_steps(self) -> list[TraceStep]:
        return [step for step in self.steps if step.level == "node"]

    @property
    def hops(self) -> int:
        """How far a message can travel before it reaches the output."""
        return self.output.hops

    def ancestors(self, last: TraceStep) -> list[TraceStep]:
        """The steps that `last` depends on, in order, and `last` itself."""
        reached = {last.index}
        for step in reversed(self.steps[: last.index + 1]):
            if step.index in reached:
                reached.update(step.parents)
        return [self.steps[index] for index in sorted(reached)]

    @cached_property
    def last_node_step(self) -> TraceStep:
        """The output or, for a model that pools, the states that it pools last."""
        before = [step for step in self.ancestors(self.output) if step.level == "node"]
        return before[-1] if before else self.steps[0]

    @property
    def coarsens(self) -> bool:
        """Whether messages go on after the last step with a row for each node, as they do after top-k pooling."""
        return self.output.layer > max(step.layer for step in self.node_steps)

    def _layer_state(self, number: int, used: list[TraceStep]) -> TraceStep | None:
        """The output of the one module that is this layer, or else the last step before the next layer begins."""

        def modules_of(layer: int) -> list[TraceStep]:
            return [s for s in used if s.seen.is_module and s.layer == layer and s.seen.entry_layer < layer]

        modules = [step for step in modules_of(number) if not step.seen.aggregates]
        convolutions = [step for step in modules if step.seen.passes_messages]
        if len(convolutions) == 1:
            return convolutions[0]
        if modules and all(_holds(modules[-1], step) for step in modules):
            return modules[-1]
        following = modules_of(number + 1)
        next_start = next((step for step in used if step.layer > number), self.output)
        states = [
            step
            for step in self.ancestors(next_start)
            if step.level == "node" and step.layer == number and not any(_holds(module, step) for module in following)
        ]
        return states[-1] if states else None

    @cached_property
    def message_passing_layers(self) -> list[TraceStep]:
        """Those before it drops any nodes. Empty where the states of one of them cannot be found."""
        used = [step for step in self.ancestors(self.output) if step.level == "node"]
        last = self.last_node_step if self.coarsens else self.output
        states = [self._layer_state(number, used) for number in range(1, last.layer + 1)]
        found = [state for state in states if state is not None]
        return found if len(found) == len(states) else []

    @cached_property
    def layers(self) -> list[TraceStep]:
        """The timeline: the input, the message-passing layers, and the output where more steps follow them."""
        layers = [self.steps[0], *self.message_passing_layers]
        ends_with_output = len(layers) > 1 and layers[-1].sketch is self.output.sketch
        return layers if ends_with_output else [*layers, self.output]

    def step_at(self, layer: int) -> TraceStep:
        """The step at this place of the timeline. The output stands at every later place too."""
        return self.layers[min(layer, len(self.layers) - 1)]

    def node_step_at(self, layer: int) -> TraceStep:
        step = self.step_at(layer)
        return step if step.level == "node" else self.last_node_step

    def position(self, step: TraceStep) -> int:
        """The first place on the timeline that does not come before the step."""
        later = (place for place, layer in enumerate(self.layers) if layer.index >= step.index)
        return next(later, len(self.layers) - 1)

    def radii(self, step: TraceStep, tolerance: float | None = None) -> Array:
        """Two rows count as equal when their sketches differ by no more than the sum of their radii."""
        return step.sizes * ((self.tolerance if tolerance is None else tolerance) / 2) + step.noise

    def classes(self, step: TraceStep, tolerance: float | None = None) -> Array:
        """A class for each of its rows."""
        key = (id(step.sketch), self.tolerance if tolerance is None else tolerance)
        if key not in self._classes:
            self._classes[key] = overlapping(step.sketch, self.radii(step, tolerance)).astype(np.int32)
        return self._classes[key].astype(np.int64)

    def distinct(self, step: TraceStep) -> int:
        return class_count(self.classes(step))
