"""A condition as words: a node's question, an edge's answer, a rule's clause."""

import math
from collections.abc import Callable, Iterable
from functools import cache, partial

from hornbeam.explain.literals import duration, moment, number, quoted
from hornbeam.explain.thresholds import DAY, SECONDS_IN_A_DAY, grain_of, short_threshold
from hornbeam.language import Phrase, checked_language
from hornbeam.tree.conditions import Condition, Cut, Interval, Levels
from hornbeam.tree.model import Model
from hornbeam.tree.schema import Feature

QUESTION = Phrase("{name}?", "{name}？")
MISSING = Phrase("missing", "缺失")
NOT_MISSING = Phrase("not missing", "不缺失")
IS = Phrase("{name} is {state}", "{name} {state}")
AMONG = Phrase("{name} in {{{levels}}}", "{name} 属于 {{{levels}}}")
OR_MISSING = Phrase("{known} or missing", "{known} 或 缺失")
AND = Phrase(" and ", " 且 ")
MORE = Phrase("… {n} more", "… 另 {n} 个")
NOTHING = Phrase("none", "无")
ALWAYS = Phrase("always", "所有情况")


class Phrasing:
    """The words for one model's conditions. Every result is one line, harmless in a terminal.

    `blanks` says whether to add "or missing" where a blank passes. By default it is added only
    where training rows with a blank came that way. `most` shortens a list of categories.
    """

    def __init__(self, model: Model, lang: str = "en") -> None:
        self.lang = checked_language(lang)
        self._tree, self._features = model.tree, model.schema.features
        self.name: Callable[[int], str] = cache(lambda at: quoted(self._features[at].name))
        self.level_names: Callable[[int], list[str]] = cache(
            lambda at: _level_names(self._features[at])
        )
        self.grain: Callable[[int], int] = cache(
            lambda at: grain_of(self._tree, at, self._features[at])
        )
        self.short: Callable[[int, Cut], float] = cache(
            lambda at, cut: short_threshold(cut, self._features[at], self.grain(at))
        )

    def question(self, node: int) -> str:
        """What a split asks: `age?`."""
        return QUESTION(self.lang, name=self.name(int(self._tree.feature[node])))

    def answer(self, condition: Condition, most: int | None = None) -> str:
        """One branch's reply: `<= 30`, `> 30 or missing`, `red, green`, `missing`.

        It lists the categories that training rows brought to the node. A blank that is spread
        belongs to no one branch.
        """
        if isinstance(condition, Levels):
            if not condition.codes:
                return (MISSING if condition.missing else NOTHING)(self.lang)
            known = self._listed(condition.feature, condition.codes, most)
        elif not condition.known:
            return MISSING(self.lang)
        elif condition.high:
            known = f"<= {self.threshold(condition.feature, condition.high)}"
        elif condition.low:
            known = f"> {self.threshold(condition.feature, condition.low)}"
        else:
            return NOT_MISSING(self.lang)
        return self._or_missing(known, condition, False if self._tree.spreads_missing else None)

    def clause(
        self,
        condition: Condition,
        blanks: bool | None = None,
        most: int | None = None,
        exact: bool = False,
    ) -> str:
        """A whole statement: `30 < age <= 45`, `colour in {red, green} or missing`.

        It lists every category that passes. `exact` prints the model's own thresholds.
        """
        name = self.name(condition.feature)
        if self.only_blanks_pass(condition):
            return IS(self.lang, name=name, state=MISSING(self.lang))
        if isinstance(condition, Levels):
            known = self._membership(name, condition, most)
        else:
            known = self._comparison(name, condition, exact)
        return self._or_missing(known, condition, blanks)

    def term(self, condition: Condition, most: int | None = None) -> str:
        """A clause that can stand beside others: in brackets if it has an "or"."""
        clause = self.clause(condition, most=most)
        return f"({clause})" if clause != self.clause(condition, False, most) else clause

    def joined(self, terms: Iterable[str], gap: str = " ") -> str:
        """`gap` stands before each "and"."""
        return (gap + AND(self.lang).lstrip()).join(terms) or ALWAYS(self.lang)

    def threshold(self, feature: int, cut: Cut, exact: bool = False) -> str:
        return self.values(feature, [cut.at if exact else self.short(feature, cut)])[0]

    def values(self, feature: int, cells: list[float]) -> list[str]:
        """Encoded cells as the numbers, dates, times or categories that they stand for."""
        column, missing = self._features[feature], MISSING(self.lang)
        if column.kind == "categorical":
            names = self.level_names(feature)
            return [missing if math.isnan(cell) else names[int(cell)] for cell in cells]
        word: Callable[[float], str] = number
        if column.kind == "datetime":
            word = partial(moment, feature=column, as_date=self.grain(feature) == DAY)
        elif column.clock:
            daily = self.grain(feature) == SECONDS_IN_A_DAY
            word = partial(duration, lang=self.lang, in_days=daily)
        return [missing if math.isnan(cell) else word(cell) for cell in cells]

    def only_blanks_pass(self, condition: Condition) -> bool:
        if isinstance(condition, Interval):
            return not condition.known
        n_levels = len(self._features[condition.feature].levels)
        return condition.missing and len(condition.excluded) == n_levels

    def _comparison(self, name: str, condition: Interval, exact: bool) -> str:
        low, high = (
            cut and self.threshold(condition.feature, cut, exact)
            for cut in (condition.low, condition.high)
        )
        if high:
            return f"{low} < {name} <= {high}" if low else f"{name} <= {high}"
        return f"{name} > {low}" if low else IS(self.lang, name=name, state=NOT_MISSING(self.lang))

    def _membership(self, name: str, condition: Levels, most: int | None) -> str:
        n_levels = len(self._features[condition.feature].levels)
        codes = condition.passing(n_levels)
        if len(codes) == n_levels > 1 and not condition.missing:
            return IS(self.lang, name=name, state=NOT_MISSING(self.lang))
        levels = self._listed(condition.feature, codes, most)
        return (
            f"{name} = {levels}" if len(codes) == 1 else AMONG(self.lang, name=name, levels=levels)
        )

    def _listed(self, feature: int, codes: frozenset[int], most: int | None) -> str:
        names = self.level_names(feature)
        # "… 1 more" would be no shorter than the name.
        shown = [names[code] for code in sorted(codes)[: None if len(codes) - 1 == most else most]]
        if len(shown) < len(codes):
            shown.append(MORE(self.lang, n=len(codes) - len(shown)))
        return ", ".join(shown)

    def _or_missing(self, known: str, condition: Condition, blanks: bool | None) -> str:
        wanted = condition.saw_missing if blanks is None else blanks
        return OR_MISSING(self.lang, known=known) if wanted and condition.missing else known


def _level_names(feature: Feature) -> list[str]:
    # The text "1" beside the number 1 must not print alike.
    others = {str(level) for level in feature.levels if not isinstance(level, str)}
    return [
        quoted(level, always=level in others) if isinstance(level, str) else str(level)
        for level in feature.levels
    ]
