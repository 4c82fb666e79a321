"""One file per view. Each builds a Scene from a run, so every view shows on screen and exports alike."""

from explorer.views.base import Context, View, all_views, find_view

__all__ = ["Context", "View", "all_views", "find_view"]
