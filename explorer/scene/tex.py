"""Any text as LaTeX that pdfLaTeX prints as that text, with no package beyond amssymb."""

import unicodedata

_PLAIN = {
    **{character: "\\" + character for character in "#%&_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    '"': r"\texttt{\char34}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\`{}",
    "-": "-{}",
    "'": "'{}",
    "…": r"\dots{}",
    "–": "--{}",
    "—": "---{}",
    "‘": "{}`{}",
    "’": "'{}",
    "“": "``",
    "”": "''",
    "\xa0": "~",
    "ß": r"\ss{}",
    "ø": r"\o{}",
    "Ø": r"\O{}",
    "æ": r"\ae{}",
    "Æ": r"\AE{}",
    "œ": r"\oe{}",
    "ł": r"\l{}",
    "Ł": r"\L{}",
}
_MATHS = {
    "$": r"\$",
    "−": "-",
    "′": "'",
    "⁄": "/",
    "×": r"\times",
    "★": r"\star",
    "∂": r"\partial",
    "·": r"\cdot",
    "±": r"\pm",
    "÷": r"\div",
    "°": r"^\circ",
    "→": r"\to",
    "←": r"\gets",
    "↔": r"\leftrightarrow",
    "↦": r"\mapsto",
    "⇒": r"\Rightarrow",
    "•": r"\bullet",
    "≤": r"\le",
    "≥": r"\ge",
    "≠": r"\ne",
    "≈": r"\approx",
    "≡": r"\equiv",
    "∞": r"\infty",
    "√": r"\surd",
    "∈": r"\in",
    "∪": r"\cup",
    "∩": r"\cap",
    "∧": r"\wedge",
    "∨": r"\vee",
    "▸": r"\blacktriangleright",
    "▶": r"\blacktriangleright",
    "∅": r"\emptyset",
    "∑": r"\Sigma",
    "‖": r"\|",
    "ℓ": r"\ell",
    "⟨": r"\langle",
    "⟩": r"\rangle",
    "✓": r"\checkmark",
    "✗": r"\times",
    "ε": r"\varepsilon",
    "λ": r"\lambda",
    "Λ": r"\Lambda",
    "↑": r"\uparrow",
    "↓": r"\downarrow",
    "‹": "<",
    "›": ">",
    "ο": "o",
    **{c: "\\" + unicodedata.name(c).split()[-1].lower() for c in "αβγδζηθικμνξπρστυφχψω"},
    **{c: "\\" + unicodedata.name(c).split()[-1].title() for c in "ΓΔΘΞΠΣΥΦΨΩ"},
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)
_SCRIPTS = {"<super>": "^", "<sub>": "_"}


def _character(character: str) -> str | None:
    if character in _PLAIN:
        return _PLAIN[character]
    if character in _MATHS:
        return rf"\ensuremath{{{{{_MATHS[character]}}}}}"
    if character.isascii():
        return character if character.isprintable() else " "
    parts = unicodedata.normalize("NFKD", character)
    base, marks = parts[0], parts[1:]
    if marks in _ACCENTS and base.isascii() and base.isalpha():
        return rf"\{_ACCENTS[marks]}{{{base}}}"
    if parts == character:
        return None
    spelt = [_character(part) for part in parts]
    if None in spelt:
        return None
    text = "".join(filter(None, spelt))
    script = _SCRIPTS.get(unicodedata.decomposition(character).partition(" ")[0])
    return text if script is None else rf"\ensuremath{{{{}}{script}{{\text{{{text}}}}}}}"


def unprintable(text: str) -> set[str]:
    return {character for character in unicodedata.normalize("NFC", text) if _character(character) is None}


def tex_text(text: str) -> str:
    """A character that pdfLaTeX has no glyph for is written as its code point, such as [U+4E2D]."""
    return "".join(_character(c) or f"[U+{ord(c):04X}]" for c in unicodedata.normalize("NFC", text))


def tex_maths(latex: str) -> str:
    """mathtext reads characters beyond ASCII in a formula, and pdfLaTeX does not."""
    return "".join(c if c.isascii() else rf"\text{{{tex_text(c)}}}" for c in latex)
