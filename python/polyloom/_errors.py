"""Exceptions and warnings."""

import re

_PLACE = re.compile(r"(?:([^\n]*?):)?(\d+):(\d+): ")


class _Placed(Exception):
    file: str | None
    line: int | None
    column: int | None
    cause: str

    def __init__(self, message: str) -> None:
        super().__init__(message)
        place = _PLACE.match(message)
        self.file = place[1] if place else None
        self.line = int(place[2]) if place else None
        self.column = int(place[3]) if place else None
        self.cause = message[place.end() if place else 0 :].partition("\n")[0]


class Error(_Placed):
    """A failure of polyloom. `file`, `line` and `column` give its place, or are None; `cause` says why."""


class ParseError(Error, ValueError):
    """Text that cannot be read."""


class InvalidError(Error, ValueError):
    """A wrong argument, a schedule without meaning, or a transformation that would change the result."""


class LimitError(Error):
    """The input exceeds a stated limit, or a value does not fit its type."""


class BudgetError(Error):
    """The steps or the memory that `budget` allows are spent."""


class CompileError(Error):
    """The C compiler is missing or has failed. The message holds its output."""


class InputWarning(_Placed, UserWarning):
    """Input that is accepted, but is probably a mistake. It has the attributes of `Error`."""
