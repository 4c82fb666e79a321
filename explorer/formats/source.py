"""A file's bytes and text, unpacked within the limits."""

from __future__ import annotations

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path, PurePosixPath

from explorer.errors import ExplorerError
from explorer.files import PathLike, note_read
from explorer.formats import limits
from explorer.formats.parquet import parquet_as_csv
from explorer.progress import report

# Among the one-byte code pages a few names are too little to choose from, and a wrong guess looks right.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
#: So many bytes are enough to tell a file's format.
_HEAD_BYTES = 20_000
_WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


@contextmanager
def naming(name: PathLike) -> Iterator[None]:
    """Put the file's name before every message."""
    try:
        yield
    except ExplorerError as error:
        raise type(error)(" ".join(f"{name}: {error}".splitlines())) from error
    except OSError as error:
        raise ExplorerError(f"{name}: cannot read: {error.strerror or error}") from error


def suffix_of(name: PathLike) -> str:
    """The lower-case suffix that names the format: ".csv" for "Edges.CSV.gz"."""
    return Path(Path(name).name.lower().removesuffix(".gz")).suffix


def is_system_file(name: str) -> bool:
    """Whether an operating system or an editor left this file, as Excel does with ~$edges.xlsx."""
    is_hidden_or_lock = name.startswith((".", "~$")) or name.endswith("~")
    return is_hidden_or_lock or name.lower() in ("thumbs.db", "desktop.ini", "__macosx")


@dataclass(eq=False)
class Source:
    """One file, on disk or in an archive. It is read when first needed."""

    name: str
    load: Callable[[], bytes]
    #: The encoding that the user named.
    encoding: str | None = None
    notes: list[str] = field(default_factory=list)
    #: The name of the folder that holds it.
    folder: str = ""

    @classmethod
    def at(cls, path: PathLike, encoding: str | None = None) -> Source:
        return cls(Path(path).name, partial(_file_bytes, Path(path)), encoding, folder=Path(path).parent.name)

    def with_text(self, text: str) -> Source:
        """The same file with other text."""
        return Source(self.name, partial(text.encode, errors="replace"), "utf-8", list(self.notes))

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)

    @cached_property
    def data(self) -> bytes:
        data = self.load()
        return _gunzipped(data) if data.startswith(b"\x1f\x8b") else data

    @property
    def is_zip(self) -> bool:
        return self.data.startswith(b"PK\x03\x04")

    @property
    def is_parquet(self) -> bool:
        return self.suffix in (".parquet", ".pq") or (self.data.startswith(b"PAR1") and self.data.endswith(b"PAR1"))

    @cached_property
    def is_workbook(self) -> bool:
        return self.suffix in _WORKBOOK_SUFFIXES or (self.is_zip and b"xl/workbook.xml" in self.data)

    @cached_property
    def text(self) -> str:
        """The text, with every line ending as a line feed. A Parquet table's text is CSV."""
        if self.is_parquet:
            text = parquet_as_csv(self.data)
        elif self.encoding is None:
            text = self._usual_text()
        else:
            text = _decoded(self.data, self.encoding)
        if "\0" in text:
            raise ExplorerError("this is not a text file, nor any other known format")
        if not text.strip():
            raise ExplorerError("it is empty")
        return unix_lines(text)

    def _usual_text(self) -> str:
        from charset_normalizer import from_bytes

        # A sample of one character: node names are no language, so how they look must not outvote valid UTF-8.
        match = from_bytes(self.data, steps=1, chunk_size=1, cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
        if match is None:
            raise ExplorerError(
                "this is not text in UTF-8, UTF-16 or Windows-1252; for other text, "
                "name its --encoding, such as shift_jis, gbk or cp1251"
            )
        if not match.encoding.startswith("utf"):
            self.notes.append(
                "The text is not UTF-8 and was read as Windows-1252; if names look wrong, "
                "name its --encoding, such as shift_jis, gbk or cp1251."
            )
        return str(match)

    @cached_property
    def head(self) -> str:
        """The start of the text, enough to tell the format. The marks of every format are ASCII."""
        if self.encoding is not None or self.is_parquet:
            return self.text[:_HEAD_BYTES]
        start = self.data[:_HEAD_BYTES].replace(b"\0", b"")
        return unix_lines(start.decode(errors="ignore").removeprefix("\ufeff"))

    def members(self) -> list[Source]:
        """The files of a zip archive, without those that an operating system adds."""
        try:
            archive = zipfile.ZipFile(io.BytesIO(self.data))
        except _ZIP_ERRORS as error:
            raise ExplorerError(f"the zip archive is damaged or cut off ({error})") from error
        limits.check_unpacked(sum(entry.file_size for entry in archive.infolist()), len(self.data))
        members = []
        for entry in archive.infolist():
            path = PurePosixPath(entry.filename)
            if path.name and not entry.is_dir() and not is_system_file(path.name):
                load = partial(_unzipped, archive, entry)
                members.append(Source(path.name, load, self.encoding, folder=path.parent.name))
        return members


def _decoded(data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ExplorerError(f"line {line}: this is not text in the encoding {encoding}") from error
    except (LookupError, ValueError) as error:
        raise ExplorerError(f"--encoding {encoding} is no known encoding, such as shift_jis, gbk or cp1251") from error


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def line_at(text: str, place: int) -> int:
    return text.count("\n", 0, place) + 1


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, stripped, with its number from 1."""
    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if not number % 50_000:
            report("Reading", number / len(lines))
        stripped = line.strip()
        if stripped:
            yield number, stripped


def _file_bytes(path: Path) -> bytes:
    note_read(path)
    limits.check_count(path.stat().st_size, limits.MAX_FILE_BYTES, "bytes")
    return path.read_bytes()


def _gunzipped(packed: bytes) -> bytes:
    source, unpacked = io.BytesIO(packed), io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=source) as stream:
            while block := stream.read(2**22):
                unpacked.write(block)
                limits.check_unpacked(unpacked.tell(), source.tell())
                report("Unpacking")
    except (OSError, EOFError, zlib.error) as error:
        raise ExplorerError(f"the gzip data is damaged or cut off ({error})") from error
    return unpacked.getvalue()


def _unzipped(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    # zipfile can bound what deflate unpacks to, but not bzip2 or LZMA.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ExplorerError("the zip archive uses a packing other than deflate; unpack it first")
    try:
        with archive.open(entry) as stream:
            return stream.read(entry.file_size + 1)
    except _ZIP_ERRORS as error:
        raise ExplorerError(f"the zip archive is damaged or locked ({error})") from error
