"""Which format a file is in: by the user's word, its content and its suffix."""

import re
from dataclasses import replace

from explorer.errors import ExplorerError
from explorer.formats.catalogue import ALIASES, BY_SUFFIX, FORMAT_NAMES, FORMATS, starts_like
from explorer.formats.molecules.smiles import is_smiles_text
from explorer.formats.options import ReadOptions
from explorer.formats.preamble import lines_before, possible_title, title_lines, without_first_lines
from explorer.formats.source import Source

#: Stands for a table whose rows will show whether it holds edges, a matrix or something else.
ANY_TABLE = "table"
#: Formats that would pass for a table, and give another graph.
_UNREAD = {".gdf": "GDF", ".lgl": "LGL", ".metis": "METIS", ".graph": "METIS", ".dl": "UCINET DL", ".vna": "VNA"}
_UNREAD_MOLECULES = (".mol2", ".pdb", ".cif", ".cml", ".inchi")
_PICKLES = (".pkl", ".pickle", ".gpickle", ".joblib")
#: How a pickle starts, in the protocols that Python 3 writes.
_PICKLE_STARTS = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")
PICKLE_REFUSAL = (
    "a pickle can run code, so it is not opened; load it yourself in Python, "
    "and pass the result to explorer.from_pyg or explorer.from_networkx"
)
#: A table can start like these, so they never overrule a suffix.
_WITHOUT_KEYWORDS = ("graph6", "gin")


def with_known_format(options: ReadOptions) -> ReadOptions:
    """The options with their format spelled as the catalogue spells it."""
    if options.format is None:
        return options
    name = options.format.lower().lstrip(".")
    if name in ("csv", "tsv", "txt", ANY_TABLE):
        return replace(options, format=ANY_TABLE)
    known = name if name in FORMAT_NAMES else ALIASES.get(name) or BY_SUFFIX.get(f".{name}")
    if known is None:
        raise ExplorerError(f"--format {options.format} is not one of {', '.join(FORMAT_NAMES)}")
    return replace(options, format=known)


def is_table_format(name: str) -> bool:
    return name == ANY_TABLE or (name in FORMATS and FORMATS[name].is_table)


def as_table_options(options: ReadOptions, name: str | None) -> ReadOptions:
    """For the readers of tables, whose `format` is the layout of the rows, or None to tell it from them."""
    if name == "parquet":
        return replace(options, format=None, header=True, separator="comma")
    return replace(options, format=None if name in (ANY_TABLE, "xlsx") else name)


def is_archive(source: Source) -> bool:
    return source.suffix not in (*_PICKLES, ".pt", ".pth", ".npz", ".ods") and source.is_zip and not source.is_workbook


def format_of(source: Source, options: ReadOptions) -> str:
    if options.format == "xlsx" and not source.is_workbook:
        raise ExplorerError("--format xlsx: this is no Excel workbook")
    if options.format is not None:
        return options.format
    if source.data.startswith(b"\x93NUMPY"):
        return "npy"
    by_suffix = BY_SUFFIX.get(source.suffix, "edges")
    if FORMATS[by_suffix].is_binary:
        return by_suffix
    _refuse_unread(source)
    if source.is_workbook:
        return ANY_TABLE
    if source.is_parquet:
        return "parquet"

    if by_suffix == "edges" and options.separator is not None:
        return ANY_TABLE
    if by_suffix not in _WITHOUT_KEYWORDS and _content_starts_like(source.head, by_suffix):
        return by_suffix
    if by_suffix == "edges" and source.suffix not in (".csv", ".tsv"):
        return _format_by_content(source.head)

    by_keywords = _format_by_keywords(source.head)
    if by_keywords is not None and not (by_suffix == "edges" and source.head.lstrip().startswith("[")):
        if FORMATS[by_keywords].reader != FORMATS[by_suffix].reader:
            description = FORMATS[by_keywords].description.partition(":")[0]
            source.notes.append(f"The file's name ends in {source.suffix}, but it holds {description}.")
        return by_keywords
    return ANY_TABLE if by_suffix == "edges" else by_suffix


def _refuse_unread(source: Source) -> None:
    suffix = source.suffix
    if suffix in _PICKLES or source.data.startswith(_PICKLE_STARTS):
        raise ExplorerError(PICKLE_REFUSAL)
    if suffix in (".xls", ".ods"):
        raise ExplorerError("of spreadsheets only .xlsx is read; save it as .xlsx or CSV")
    if suffix in _UNREAD_MOLECULES:
        raise ExplorerError(f"{suffix} is not read; save the molecules as SDF or SMILES")
    if suffix in _UNREAD:
        raise ExplorerError(f"{_UNREAD[suffix]} is not read; save it as GraphML, or its edges as a .csv file")


def _content_starts_like(head: str, name: str) -> bool:
    """Whether the text starts like this format, at once or after a preamble."""
    first_line = FORMATS[name].first_line
    if first_line is None:
        return starts_like(head, name)
    content = head.split("\n", lines_before(head, first_line))[-1]
    return starts_like(head, name) or starts_like(content, name)


def _format_by_keywords(head: str) -> str | None:
    names = [name for name in FORMATS if name not in _WITHOUT_KEYWORDS]
    for name in names:
        if starts_like(head, name):
            return name
    # Under a title, a list in brackets is more likely Python's than JSON's.
    if re.search(r"^\s*\[", head, re.MULTILINE) and not re.search(r'^\s*\{\s*"', head, re.MULTILINE):
        names.remove("json")
    return next((name for name in names if _content_starts_like(head, name)), None)


def _format_by_content(head: str) -> str:
    by_keywords = _format_by_keywords(head)
    if by_keywords is not None:
        return by_keywords
    if is_smiles_text(head):
        return "smiles"
    if _content_starts_like(head, "graph6"):
        return "graph6"
    if _content_starts_like(head, "gin"):
        return "gin"
    if head.lstrip().lower().startswith(("<?xml", "<!doctype", "<html", "%pdf")):
        raise ExplorerError("this is a document, but not GraphML, GEXF or any other known graph format")
    return ANY_TABLE


def without_preamble(source: Source, name: str) -> Source:
    """For adjacency lists, and formats that are no table. Other tables find their titles among their rows."""
    first_line = FORMATS[name].first_line
    if name == "sdf":
        return source  # It starts with a title of its own.
    if first_line is None:
        count = title_lines(source.text)
        if count == 0:
            source.notes += possible_title(source.text)
        return without_first_lines(source, count)
    if name not in _WITHOUT_KEYWORDS and starts_like(source.head, name):
        return source
    return without_first_lines(source, lines_before(source.head, first_line))
