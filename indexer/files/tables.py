"""From a table's cells to its rows: finding the header under a title, and skipping empty rows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from indexer.errors import InputError
from indexer.files.columns import Columns
from indexer.files.dates import settle_date_order
from indexer.files.records import Numbered, Problem, Row
from indexer.plurals import counted

ROWS_TO_FIND_HEADER = 30


@dataclass(frozen=True, slots=True)
class Layout:
    """What the reader of a table is looking for."""

    columns: Columns
    required: Sequence[str]
    """The fields that make a row a header."""
    dates: str | None = None
    """The field that holds dates."""
    without_header: Sequence[str] = ()
    """The columns, in order, of a table that has no header. Empty if it must have one."""

    def fields_in(self, cells: Sequence[str]) -> int:
        """How many fields these cells name; 0 if they are not a header."""
        found = self.columns.among(tuple(cells))
        return len(found) if all(field in found for field in self.required) else 0

    def dated(self, header: Sequence[str], rows: Iterator[Numbered]) -> Iterator[Numbered]:
        columns = self.columns.among(tuple(header)).get(self.dates or "")
        return settle_date_order(rows, columns) if columns else rows


def table_rows(cell_rows: Iterable[Numbered], layout: Layout) -> Iterator[Numbered]:
    """`cell_rows` holds a list of strings, or a `Problem`, for each row."""
    filled = ((line, cells) for line, cells in cell_rows if isinstance(cells, Problem) or any(map(str.strip, cells)))
    top = list(islice(filled, ROWS_TO_FIND_HEADER))
    if not top:
        return
    candidates: list[list[str]] = [[] if isinstance(cells, Problem) else cells for _, cells in top]
    # A title may happen to be a column's name, so a row that names several fields is preferred.
    position = max(range(len(top)), key=lambda n: min(2, layout.fields_in(candidates[n])))
    header: Sequence[str]
    if layout.fields_in(candidates[position]):
        header, top = candidates[position], top[position + 1 :]
    elif layout.without_header and not layout.columns.among(tuple(candidates[0])):
        header = layout.without_header
    else:
        widest = max(candidates, key=lambda cells: sum(map(bool, cells)))
        raise InputError(f"no header that is known; the nearest is {', '.join(widest)[:200]!a}")
    yield from layout.dated(header, _named(chain(top, filled), header))


def _named(rows: Iterable[Numbered], header: Sequence[str]) -> Iterator[Numbered]:
    first_of_its_name = {name: n for n, name in reversed(list(enumerate(header)))}
    names = [name if first_of_its_name[name] == n else f"{name} ({n})" for n, name in enumerate(header)]
    for line, cells in rows:
        if isinstance(cells, Problem):
            yield line, cells
        elif any(map(str.strip, cells[len(names) :])):
            sizes = f"{counted(len(cells), 'cell')}, {counted(len(names), 'column')}"
            yield line, Problem(f"{sizes}: quote a text that holds the separator")
        elif cells != header:  # files that were joined repeat their header
            yield line, Row(zip(names, cells, strict=False))
