"""Our own words, in English and Chinese. Each area keeps its phrases beside its code."""

from typing import NamedTuple

from hornbeam.errors import HornbeamError


class Phrase(NamedTuple):
    """One `str.format` template in each language: `Phrase("{n} rows", "{n} 行")("zh", n=3)`."""

    en: str
    zh: str

    def __call__(self, lang: str, /, **values: object) -> str:
        template: str = getattr(self, checked_language(lang))
        return template.format(**values)


def checked_language(lang: str) -> str:
    if lang not in Phrase._fields:
        raise HornbeamError(f'There is no language {lang!r}. Use "en" or "zh".')
    return lang
