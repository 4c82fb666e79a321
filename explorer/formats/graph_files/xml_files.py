"""XML, read as a stream with entities refused, and written with every name escaped."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import Any
from xml.etree.ElementTree import Element, ParseError, iterparse

from explorer.errors import ExplorerError, LimitError
from explorer.formats import limits
from explorer.formats.graph_builder import GraphBuilder
from explorer.formats.source import Source
from explorer.formats.values import value_text
from explorer.graph import Column
from explorer.graph.numbers import parse_numbers

_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"}
)
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_WHOLE_TYPES = ("int", "integer", "long", "short", "byte")
_REAL_TYPES = ("float", "double", "bigdecimal")


def _xml_bytes(source: Source) -> bytes:
    """The parser follows the encoding that the file declares, so a declaration must go if the user names another."""
    if source.encoding is None:
        return source.data
    return re.sub(r"<\?xml\s[^>]*\?>", "", source.text, count=1).encode(errors="replace")


def xml_events(source: Source, root: str) -> Iterator[tuple[str, Element]]:
    """("start" or "end", element), with tags stripped of their namespace. Finished nodes and edges are dropped."""
    from defusedxml import DefusedXmlException, ElementTree

    path: list[Element] = []
    padded = _xml_bytes(source)
    data = padded.lstrip()
    blank_lines = padded.count(b"\n", 0, len(padded) - len(data))
    try:
        # Entities can be defined only before the root, so the guarded parser, which is slower, need go no further.
        next(ElementTree.iterparse(io.BytesIO(data), ("start",)))
        for event, element in iterparse(io.BytesIO(data), ("start", "end")):
            if event == "start":
                element.tag = element.tag.rpartition("}")[2]
                if not path and element.tag.lower() != root:
                    raise ExplorerError(f"the XML starts with <{element.tag}>, not <{root}>")
                path.append(element)
                limits.check_nesting(len(path))
            yield event, element
            if event == "end":
                path.pop()
                if element.tag in ("node", "edge"):
                    path[-1].remove(element)
    except DefusedXmlException as error:
        raise LimitError("the XML defines entities, which can expand without limit; the limit on them is 0") from error
    except ParseError as error:
        cause = str(error).partition(": line")[0]
        raise ExplorerError(
            f"line {error.position[0] + blank_lines}: the XML is damaged or cut off ({cause})"
        ) from error
    except ExplorerError:
        raise
    except (LookupError, ValueError) as error:
        raise ExplorerError(f"the XML's encoding cannot be read ({error}); name it with --encoding") from error


def required(element: Element, name: str) -> str:
    value = element.get(name)
    if value is None:
        raise ExplorerError(f"one <{element.tag}> has no {name}")
    return value


def _number(text: str) -> int | float:
    return int(text) if text.strip().lstrip("+-").isdigit() else float(text)


def typed_value(text: str, kind: str, name: str, builder: GraphBuilder) -> Any:
    """A value of a declared type. One that does not fit is missing, and noted."""
    if kind in (*_WHOLE_TYPES, *_REAL_TYPES, "boolean") and not text.strip():
        return None
    try:
        if kind in _WHOLE_TYPES + _REAL_TYPES:
            return float(text) if kind in _REAL_TYPES else _number(text)
        if kind.removeprefix("list") in _WHOLE_TYPES + _REAL_TYPES:
            return [_number(entry) for entry in re.findall(r"[^\s,;|\[\]()]+", text)] or None
    except ValueError:
        builder.note(f"Skipped values of {name} that are not of its type, {kind}.")
        return None
    if kind == "liststring":
        entries = parse_numbers(re.findall(r"[^\s,;|\[\]]+", text))
        return text if entries is None else entries.tolist()
    if kind == "boolean":
        return text.strip().lower() in ("true", "1")
    return text


def type_of(column: Column) -> str:
    if column.is_text:
        return "string"
    kind = "long" if column.values.dtype.kind == "i" else "double"
    return f"list{kind}" if column.values.ndim == 2 else kind


def escaped(text: str) -> str:
    if found := _FORBIDDEN.search(text):
        raise ExplorerError(f"XML cannot hold the character {found[0]!r} in {text[:40]!r}; write JSON instead")
    return text.translate(_ESCAPES)


def xml_document(lines: Iterable[str]) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    for line in lines:
        yield line + "\n"


def xml_value(value: Any, separator: str = " ") -> str:
    """A value of `python_values`, escaped. Infinity is spelled as Gephi and other Java programs read it."""
    text = value_text(value, separator)
    return escaped(text) if isinstance(value, str) else text.replace("inf", "Infinity")
