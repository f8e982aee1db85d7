"""One column of observations, from a file as people save it."""

import csv
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any

from symcons.bayes.posterior_sample import as_sequence
from symcons.errors import InputError

MAX_ROWS = 20_000_000
PREVIEW_ROWS = 200
WORDS = dict.fromkeys(("true", "yes", "t", "y"), "1") | dict.fromkeys(("false", "no", "f", "n"), "0")
MISSING = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "?", ".")
SUMMARY = re.compile(r"((grand |sub)?totals?|sum|mean|average)\b:?$", re.IGNORECASE)
PLAIN = re.compile(r"[-+]?(\d{1,60}(\.\d{0,60})?|\.\d{1,60})([eE][-+]?\d{1,3})?", re.ASCII)
NUMERIC = re.compile(r"[-+\N{MINUS SIGN}]?[.,]?\d[\d.,'\s]*([eE][-+]?\d+)?")
COMMA_GROUPS = re.compile(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
DOT_GROUPS = re.compile(r"[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?")
SPACE_GROUPS = re.compile(r"[-+]?[1-9]\d{0,2}(['\s]\d{3})+([.,]\d*)?")

Row = tuple[int, list[str]]  # the line's number and its cells


@dataclass(frozen=True)
class Column:
    """`values` are plain decimals, kept as text so that they stay exact. `rows` are their lines in `source`."""

    source: str
    values: list[str]
    rows: array
    yes_no: bool = False
    observed: bool = True

    @staticmethod
    def of(data: Any) -> "Column":
        """From a list or an array."""
        values = [str(int(value) if isinstance(value, bool) else value) for value in as_sequence(data)]
        if not values:
            raise InputError("data holds no observations")
        return _as_decimals(Column("the data", values, array("L", range(1, len(values) + 1))))

    def fail(self, index: int, cause: str) -> InputError:
        return InputError(f"{self.source}, row {self.rows[index]}: {self.values[index][:40]!r} {cause}")


def read_column(path: str | Path, name: str | None = None) -> Column:
    """The column called `name` (or at that position, from 1), or else the only column of numbers."""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            preview = list(islice(file, PREVIEW_ROWS))
            if any("\0" in line for line in preview):
                raise InputError(f"{path} is not UTF-8 text; save it as CSV in UTF-8")
            rows = _rows(chain(preview, file), _separator(preview))
            head = list(islice(rows, PREVIEW_ROWS))
            start, place = _locate(head, name, str(path))
            column = _collect(chain(head[start:], rows), head[start - 1][1] * (start > 0), place, str(path))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except csv.Error as error:
        raise InputError(f"{path} is not a table: {error}") from None
    _check_points(column)
    return _as_decimals(column)


def _is_value(cell: str) -> bool:
    return bool(NUMERIC.fullmatch(cell.strip())) or cell.strip().lower() in WORDS


def _separator(preview: list[str]) -> str:
    """The first sign that splits most lines. A comma in numbers under a heading without one is no separator."""
    lines = [line.strip(" \n") for line in preview if line.strip(" \t\n,;") and not line.startswith("#")]
    for sign in "\t;|, ":
        split = [len(cells) > 1 for cells in csv.reader(lines, delimiter=sign, skipinitialspace=True)]
        if 2 * sum(split) > len(split):
            headings = [line for line in lines[:10] if not NUMERIC.fullmatch(line)]
            one_heading = 0 < len(headings) < len(lines[:10]) and sign not in headings[-1]
            return "\t" if sign in ", " and one_heading and not _is_value(headings[-1]) else sign
    return "\t"


def _rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    for cells in reader:
        if (text := "".join(cells).strip(" \t,;\x1a\xa0")) and not (text[0] in "#`" and _is_comment(cells)):
            yield reader.line_num, cells


def _is_comment(cells: list[str]) -> bool:
    return cells[0].strip() != "#" and not re.fullmatch(r"#(\d+|[A-Z/0]+[!?]?)", cells[0].strip())


def _is_data(cells: list[str]) -> bool:
    """A lone letter, such as y or n, is a heading unless it is among values: see `_locate`."""
    return any(_is_value(cell) and not (len(cell.strip()) == 1 and cell.strip().isalpha()) for cell in cells)


def _locate(head: list[Row], name: str | None, source: str) -> tuple[int, int]:
    """The index in `head` of the first observation, and the place of its column."""
    for index, (_, cells) in enumerate(head if name else ()):
        places = [place for place, cell in enumerate(cells) if _key(cell) == _key(name or "")]
        if places and not _is_data([cells[places[0]]]):
            if len(places) > 1:
                raise InputError(f"{source} has several columns called {name!r}; give the position of one")
            return index + 1, places[0]
    start = _first_data_row(head, source)
    headings = [cell.strip() for cell in head[start - 1][1]] if start else []
    counts = Counter(place for _, cells in head[start:] for place, cell in enumerate(cells) if _is_value(cell))
    places = sorted(place for place, count in counts.items() if 2 * count >= max(counts.values()))
    if name and name.isdecimal() and int(name) - 1 in counts:
        places = [int(name) - 1]
    if len(places) == 1 and name in (None, "", str(places[0] + 1)):
        _check_headings(head[:start], places[0], source)
        return start, places[0]
    labels = ", ".join(headings[p] if p < len(headings) and headings[p] else str(p + 1) for p in places[:20])
    if name:
        raise InputError(f"{source} has no column {name!r}; its columns of values are {labels}")
    advice = "" if headings else " (if its commas are decimal commas, put a heading above the numbers)"
    raise InputError(f"{source} has several columns of values; choose one of {labels} with --column{advice}")


def _key(heading: str) -> str:
    return re.sub(r"[\s_-]+", " ", heading).strip().casefold()


def _first_data_row(head: list[Row], source: str) -> int:
    start = next((index for index, (_, cells) in enumerate(head) if _is_data(cells)), None)
    if start is None:  # only letters: y, n, t or f
        start = next((index for index, (_, cells) in enumerate(head) if any(map(_is_value, cells))), None)
    if start is None:
        raise InputError(f"{source} holds no observations")
    return start


def _check_headings(above: list[Row], place: int, source: str) -> None:
    """A first observation that is missing or misspelt must not pass for a heading."""
    filled = False
    for line, cells in (row for row in above if place < len(row[1])):
        cell = cells[place].strip().lower()
        is_faulty = cell in (*MISSING[1:], "inf", "-inf", "infinity") or re.fullmatch(r"[-+.<>]?\d\S*|#\S+[!?]", cell)
        if is_faulty or (filled and place and (not cell or re.search(r"\s\d", cell))):
            raise InputError(f"{source}, row {line}: {cells[place][:40]!r} is neither a heading nor a number")
        filled = bool(cell)


def _collect(rows: Iterable[Row], headings: list[str], place: int, source: str) -> Column:
    column, width = Column(source, [], array("L")), max(len(headings), place + 1)
    for line, cells in islice(rows, MAX_ROWS + 1):
        if len(cells) > width and headings and "".join(cells[width:]).strip():
            raise InputError(f"{source}, row {line} has more cells than the headings; quote any that hold a separator")
        if place and SUMMARY.match(cells[0]):
            raise InputError(f"{source}, row {line} is a summary ({cells[0]}), not an observation; remove it")
        if cells != headings:  # joined files repeat their headings
            column.values.append(cells[place].strip() if place < len(cells) else "")
            column.rows.append(line)
    if not 0 < len(column.values) <= MAX_ROWS:
        raise InputError(f"{source} holds {f'more than {MAX_ROWS:,}' if column.values else 'no'} observations")
    return column


def _as_decimals(column: Column) -> Column:
    values = column.values
    if all(map(PLAIN.fullmatch, values)):
        return column
    comma_is_decimal, yes_no = _comma_is_decimal(column), False
    for index, cell in enumerate(values):
        if word := WORDS.get(cell.lower()):
            values[index], yes_no = word, True
        elif PLAIN.fullmatch(text := _ungrouped(cell, comma_is_decimal)):
            values[index] = text
        else:
            raise column.fail(index, "is missing; remove the row" if cell.lower() in MISSING else "is not a number")
    return Column(column.source, values, column.rows, yes_no)


def _check_points(column: Column) -> None:
    """Among whole numbers, 1.200 may well be one too."""
    if all(DOT_GROUPS.fullmatch(cell) and "," not in cell for cell in column.values if "." in cell):
        pointed = [index for index, cell in enumerate(column.values) if "." in cell]
        if 0 < 2 * len(pointed) < len(column.values):
            raise column.fail(
                pointed[0], "may hold a decimal point or a thousands point; drop the point or add a digit"
            )


def _comma_is_decimal(column: Column) -> bool:
    """Whether 1,234 is below 2. The other values must settle it."""
    marked = [index for index, cell in enumerate(column.values) if "," in cell and NUMERIC.fullmatch(cell)]
    cells = [column.values[index].replace("\N{MINUS SIGN}", "-") for index in marked]
    if not all(map(COMMA_GROUPS.fullmatch, cells)):
        return True
    if cells and not any("." in cell or cell.count(",") > 1 for cell in column.values):
        raise column.fail(marked[0], "may hold a decimal comma or a thousands comma; save plain numbers")
    return False


def _ungrouped(cell: str, comma_is_decimal: bool) -> str:
    cell = cell.replace("\N{MINUS SIGN}", "-")
    if SPACE_GROUPS.fullmatch(cell):
        cell = re.sub(r"['\s]", "", cell)
    if not comma_is_decimal:
        return cell.replace(",", "") if COMMA_GROUPS.fullmatch(cell) else cell
    if "." in cell and not ("," in cell and DOT_GROUPS.fullmatch(cell)):
        return ""  # a point among decimal commas could be either sign
    return cell.replace(".", "").replace(",", ".")
