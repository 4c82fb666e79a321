"""Turns the engine's messages, which name the commands' flags, into ones that name Python's keywords."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from explorer.errors import ExplorerError
from explorer.formats import FORMAT_NAMES

#: Flags that take no value, as a program writes them.
_SWITCHES = {
    "--all-pairs": "all_pairs=True",
    "--colours": "colours=True",
    "--directed": "directed=True",
    "--header": "header=True",
    "--held-out": "held_out=True",
    "--json": ".to_dict()",
    "--no-header": "header=False",
    "--pairs": "pairs=True",
    "--two-mode": "two_mode=True",
    "--undirected": "directed=False",
}
#: The keywords whose flags take a value. Any other flag in a message is the user's own text, and stays.
_KEYWORDS = {
    "--checkpoint": "checkpoint",
    "--conflicts": "conflicts",
    "--counts": "counts",
    "--encoding": "encoding",
    "--errors": "errors",
    "--feature": "feature",
    "--format": "format",
    "--label": "label",
    "--leaks": "leaks",
    "--model-arg": "model_arg",
    "--node": "node",
    "--nodes": "nodes",
    "--not": "fails",
    "--out": "out",
    "--predictions": "predictions",
    "--relation": "relation",
    "--report": "report",
    "--separates": "separates",
    "--separator": "separator",
    "--sheet": "sheet",
    "--source": "source",
    "--split": "split",
    "--state-dict": "state_dict",
    "--target": "target",
    "--transform": "transform",
}
#: The words that are the value of the flag before them. Any other word goes on with the sentence.
_VALUES = (
    r"[\w.]+:\w+",  # module:Name
    r"\w+=VALUE",
    r"[A-Z]+",  # a placeholder
    r"\d+",
    r'"."',
    r"\S+(?= is not? )",  # one that is refused
    *FORMAT_NAMES,
    *("csv", "tab", "space", "comma", "semicolon", "random"),
)
_FLAG = re.compile(rf"(?<![^\s(])(?P<flag>--[a-z][a-z-]*)(?: (?P<value>{'|'.join(_VALUES)})(?!\w))?")


def _as_python(value: str) -> str:
    if value.endswith("=VALUE"):
        return f'{{"{value.removesuffix("=VALUE")}": VALUE}}'
    is_placeholder = value.isalpha() and value.isupper()
    if is_placeholder or value.isdecimal() or value.startswith('"'):
        return value
    return f'"{value}"'


def _as_keyword(match: re.Match[str]) -> str:
    flag = match["flag"]
    if flag in _SWITCHES:
        return match[0].replace(flag, _SWITCHES[flag])
    if flag not in _KEYWORDS:
        return match[0]
    if match["value"] is None:
        return f"`{_KEYWORDS[flag]}`"
    argument = f"{_KEYWORDS[flag]}={_as_python(match['value'])}"
    another_follows = match.string.startswith(" --", match.end())
    return f"{argument}," if another_follows else argument


def with_keywords(text: str) -> str:
    """The text with each flag as the argument that does the same: `--format edges` as `format="edges"`."""
    return _FLAG.sub(_as_keyword, text)


@contextmanager
def naming_keywords() -> Iterator[None]:
    """Wraps what only a Python program calls, so that its errors name keywords."""
    try:
        yield
    except ExplorerError as error:
        error.args = (with_keywords(str(error)),)
        raise


def public(job: Callable[..., Any]) -> Callable[..., Any]:
    """The job as `explorer` offers it to programs. The commands and the window call the job itself."""
    wrapped = naming_keywords()(job)
    wrapped.__module__ = "explorer"  # where pickle looks for it, as when it is handed to a pool of processes
    return wrapped
