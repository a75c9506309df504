"""Decompress a table: gzip, bzip2, xz, or one member of a zip archive."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from mlscope.content.errors import UserError, find_name, join_names
from mlscope.content.tables.files.formats import check_zip_format
from mlscope.content.tables.files.limits import check_bytes
from mlscope.content.tables.files.log import ReadLog, quote_text
from mlscope.content.tables.options import ReadOptions

ZIP_SIGNATURE = b"PK\x03\x04"
CODECS: dict[str, tuple[bytes, Callable[[io.BytesIO], Any]]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bzip2": (rb"BZh[1-9]1AY&SY", bz2.open),
    "xz": (rb"\xfd7zXZ", lzma.open),
}
WORKBOOK_MEMBERS = {"[Content_Types].xml", "xl/workbook.xml", "META-INF/manifest.xml"}
DOCUMENTATION_NAME = re.compile(r"readme.*|licen[cs]e.*|index|.*\.(md|pdf|names|html?|docx?)", re.I)
READ_SIZE = 2**22


def decompress(data: bytes, options: ReadOptions, log: ReadLog) -> tuple[bytes, ReadOptions]:
    """Return the table's bytes, and the options without a `sheet` that named a zip member."""
    try:
        for name, (signature, open_stream) in CODECS.items():
            if re.match(signature, data):
                log.record_choice("compression", name)
                return _read_limited(open_stream(io.BytesIO(data)), log), options
        if data.startswith(ZIP_SIGNATURE):
            return _extract_member(data, options, log)
    except InterruptedError:  # An OSError, but from the progress callback
        raise
    except (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise UserError(
            f"It is a damaged archive or workbook ({quote_text(str(error))}). Save it again."
        ) from None
    except RuntimeError:  # zipfile raises it for a password, and for an unknown method.
        raise UserError("It has a password or an unusual compression. Unpack it first.") from None
    return data, options


def _extract_member(data: bytes, options: ReadOptions, log: ReadLog) -> tuple[bytes, ReadOptions]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    check_zip_format(archive.namelist())
    if WORKBOOK_MEMBERS & set(archive.namelist()):
        return data, options
    names = [
        name
        for name in archive.namelist()
        if not name.endswith("/") and not PurePosixPath(name).name.startswith(".")
    ]
    names = [n for n in names if not DOCUMENTATION_NAME.fullmatch(PurePosixPath(n).name)] or names
    if not names:
        raise UserError("It is a zip archive with no file in it.")
    if options.sheet in names or (options.sheet and len(names) > 1):
        names = [find_name(options.sheet or "", names, "file in the archive")]
        options = replace(options, sheet=None)
    if len(names) > 1:
        listed_names = join_names([repr(name[-60:]) for name in names])
        raise UserError(f"It holds several files: {listed_names}. Choose one with --sheet.")
    log.record_choice("compression", "zip")
    log.record_choice("file", names[0])
    return _read_limited(archive.open(names[0]), log), options


def _read_limited(stream: Any, log: ReadLog) -> bytes:
    """Stop at the size limit, whatever size the file's header declares."""
    output = io.BytesIO()
    with stream:
        while block := stream.read(READ_SIZE):
            output.write(block)
            check_bytes(output.tell(), "Unpacked, it")
            log.report_progress(0)
    return output.getvalue()
