"""The former home of `hornbeam.language`."""

from hornbeam.language import Phrase as Phrase
from hornbeam.language import checked_language as checked_language
