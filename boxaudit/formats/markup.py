"""XML, read without entities and written with its text escaped."""

import re
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import NoReturn
from xml.etree.ElementTree import Element, ParseError, fromstring
from xml.parsers import expat

import numpy as np
import pyarrow as pa

from boxaudit import limits
from boxaudit.boxes import Floats
from boxaudit.errors import InputError
from boxaudit.formats import cells
from boxaudit.formats.annotations import DAMAGED


def parse(file: Path, content: bytes) -> Element:
    """The root element. Entities are refused: they can expand without bound, or name a file."""

    def refuse(*declaration: object) -> NoReturn:
        raise InputError(f"{file} declares XML entities, which are not read.")

    content = content.lstrip()
    guard = expat.ParserCreate()
    guard.EntityDeclHandler = refuse
    try:
        guard.Parse(content, True)
        root = fromstring(content)
    except InputError:
        raise
    except (expat.ExpatError, ParseError, LookupError, ValueError) as error:
        raise InputError(f"{file} is not valid XML: {error}.") from error
    level = [root]
    for _ in range(limits.NESTING_LEVELS):
        if not (level := [child for element in level if len(element) for child in element]):
            return root
    raise InputError(f"{file} is nested deeper than {limits.NESTING_LEVELS} levels.")


def column(texts: Sequence[str | None]) -> pa.Array:
    return pa.array(texts, pa.string())


def scores(texts: Sequence[str | None]) -> Floats:
    values = cells.numbers(column(texts))
    return np.where(np.isnan(values) & ~cells.blank(column(texts)), DAMAGED, values)


def escaped(text: str) -> str:
    """Characters that XML cannot hold at all are replaced."""
    legal = re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "\N{REPLACEMENT CHARACTER}", text)
    return escape(legal, quote=False).replace("\r", "&#13;")
