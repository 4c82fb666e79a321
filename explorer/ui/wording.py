"""Turns the engine's messages, which the commands print too, into the window's."""

import re

_FLAG = re.compile(r"(?<!\S)--[a-z][a-z-]*")


def without_flags(text: str) -> str:
    """Advice to use a flag is of no use in the window, so each clause that gives it is left out."""
    if not _FLAG.search(text):
        return text
    kept = []
    for whole in re.split(r"(?<=\.) +", text):
        clauses = re.sub(r" unless you use --[a-z-]+", "", whole).split("; ")
        plain = [clause for clause in clauses if not _FLAG.search(clause)]
        if plain:
            kept.append("; ".join(plain).removesuffix(".") + ".")
    return " ".join(kept) or text


def sentence(error: Exception) -> str:
    """An error's message. One that starts with a file's name keeps its spelling."""
    text = without_flags(str(error))
    first_word = text.split(" ", 1)[0]
    if first_word.rstrip(";,").isalpha():
        text = text[:1].upper() + text[1:]
    return text.rstrip(".") + "."
