"""The little markup that a lesson's text has."""

import html
import re
import sys


def paragraphs(text: str) -> list[str]:
    """As HTML. A blank line starts a paragraph, and **stars** make a term bold. All else stays text."""
    marked = re.sub(r"\*\*(\S.*?)\*\*", r"<b>\1</b>", html.escape(text.strip()), flags=re.DOTALL)
    marked = re.sub(r"-(?=WL|FWL|GNN)", "\u2011", marked)  # or a line may end in "1-"
    return re.split(r"\n\s*\n", marked)


def with_local_keys(text: str) -> str:
    """Lessons are written with Ctrl. On macOS, Qt gives those shortcuts to Cmd."""
    if sys.platform == "darwin":
        return text.replace("Ctrl+", "Cmd+")
    return text
