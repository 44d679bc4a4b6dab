"""A parser whose complaints are one message, and the kinds of value that flags take."""

import difflib
import math
from argparse import ArgumentParser, ArgumentTypeError, RawDescriptionHelpFormatter
from collections.abc import Callable
from functools import partial
from typing import Any, NoReturn

from hornbeam.errors import HornbeamError


class Parser(ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        layout = partial(RawDescriptionHelpFormatter, max_help_position=30)
        super().__init__(formatter_class=layout, allow_abbrev=False, **settings)

    def shorten_usage(self) -> None:
        """Name the positional arguments alone: the flags are listed below anyway."""
        names = [str(action.metavar) for action in self._actions if not action.option_strings]
        self.usage = " ".join(["%(prog)s", *names, "[flags]"])

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        """Refuse what is left over here, where the command's own flags can be suggested."""
        parsed, unknown = super().parse_known_args(args, namespace)
        for word in unknown:
            if word.startswith("-"):
                flags = [flag for action in self._actions for flag in action.option_strings]
                near = difflib.get_close_matches(word.partition("=")[0], flags, n=1, cutoff=0.7)
                hint = f". Did you mean {near[0]}?" if near else ""
                self.error(f"there is no flag {word}{hint}")
        if unknown:
            self.error(f'"{unknown[0]}" is one argument too many. Quote a name that has spaces')
        return parsed, unknown

    def error(self, message: str) -> NoReturn:
        message = message.removeprefix("argument ")
        stop = "" if message.endswith("?") else "."
        raise HornbeamError(f"{message[0].upper()}{message[1:]}{stop} See `{self.prog} --help`.")


def file(text: str) -> str:
    if text in ("", "-"):
        raise ArgumentTypeError("give the name of a file")
    return text


def file_or_stdout(text: str) -> str | None:
    return None if text == "-" else file(text)


def plain_word(text: str) -> str:
    """Lets C4.5 stand for c45, and SQL for sql."""
    return text.lower().replace(".", "")


def at_least(least: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if not text.isdecimal() or int(text) < least:
            raise ArgumentTypeError(f'give a whole number of {least} or more, not "{text}"')
        return int(text)

    return whole_number


def count_or_fraction(least: int) -> Callable[[str], float]:
    def rows(text: str) -> float:
        if text.isdecimal() and int(text) >= least:
            return int(text)
        if not text.isdecimal() and 0 < _number(text) <= 1:
            return float(text)
        raise ArgumentTypeError(
            f'give a count of {least} or more, or a fraction between 0 and 1, not "{text}"'
        )

    return rows


def amount(text: str) -> float:
    if not 0 <= _number(text) < math.inf:
        raise ArgumentTypeError(f'give a number of 0 or more, not "{text}"')
    return float(text)


def cost(text: str) -> tuple[str, float]:
    """The class or pair of classes, and the cost. A label may hold "=" itself, as "<=50K" does."""
    classes, _, price = text.rpartition("=")
    if not classes or not math.isfinite(_number(price)):
        raise ArgumentTypeError(f'give CLASS=N, such as bad=5, or TRUE:DECISION=N, not "{text}"')
    return classes, float(price)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
