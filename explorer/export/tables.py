"""A small table of results, as aligned text, CSV, Markdown or LaTeX. All columns but the first are to the right."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from explorer.errors import ExplorerError
from explorer.files import PathLike, replacing
from explorer.formats.tables.writing import write_table
from explorer.scene.tex import tex_text

SUFFIXES = (".tex", ".csv", ".md")


def check_suffix(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise ExplorerError(f"{path}: a table's name must end in one of {', '.join(SUFFIXES)}")
    return suffix


def _markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_|<>\[\]&])", r"\\\1", " ".join(text.split()))


def _latex_row(cells: Sequence[str]) -> str:
    # The empty group keeps a [ or a * that starts the next row from being read as an argument of \\.
    row = " & ".join(map(tex_text, cells))
    return ("{}" if row.startswith(("[", "*")) else "") + row + r" \\"


@dataclass(frozen=True)
class TextTable:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    #: Sentences that belong below it.
    notes: Sequence[str] = ()

    def plain(self) -> str:
        rows = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
        return "\n".join([*lines, *self.notes])

    def markdown(self) -> str:
        header, *rows = ([_markdown_text(cell) for cell in row] for row in (self.header, *self.rows))
        rule = ["---", *("--:" for _ in header[1:])]
        lines = [f"| {' | '.join(row)} |" for row in (header, rule, *rows)]
        return "\n".join([*lines, *(f"\n{_markdown_text(note)}" for note in self.notes)]) + "\n"

    def latex(self) -> str:
        lines = [
            r"% Needs \usepackage{booktabs}.",
            *(f"% {' '.join(note.split())}" for note in self.notes),
            r"\begin{tabular}{" + "l".ljust(len(self.header), "r") + "}",
            r"\toprule",
            _latex_row(self.header),
            r"\midrule",
            *map(_latex_row, self.rows),
            r"\bottomrule",
            r"\end{tabular}",
        ]
        return "\n".join(lines) + "\n"

    def save(self, path: PathLike) -> None:
        suffix = check_suffix(path)
        if suffix == ".csv":
            write_table(path, self.header, self.rows)
            return
        with replacing(path) as temporary:
            temporary.write_text(self.latex() if suffix == ".tex" else self.markdown(), encoding="utf-8")
