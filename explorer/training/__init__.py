"""Training: tasks, splits, the loop, metrics and the ceilings that the ideal partition puts on them."""

from explorer.training.loop import train
from explorer.training.plan import TASKS, Plan

__all__ = ["TASKS", "Plan", "train"]
