"""The fixed parts of an exported Python module. A module gets only those that it needs."""

OPENING = '''"""A decision tree with {leaves}, exported by hornbeam.

A row is a dict from column names to values. None and NaN are blanks.
"""'''

PREDICT = '''def predict(row):
    """The row's {answer}."""
    return {expression}'''

PREDICT_PROBA = '''def predict_proba(row):
    """The row's probabilities, in the order of CLASSES."""
    return {expression}'''

MIX = '''def _mix(row):
    """The weighted probabilities of the leaves reached. A blank takes every branch."""
    x, mixed, waiting = _read(row), [0.0] * len(CLASSES), [(0, 1.0)]
    while waiting:
        node, weight = waiting.pop()
        if node in LEAVES:
            mixed = [total + weight * share for total, share in zip(mixed, LEAVES[node][1])]
            continue
        taken = [(child, weight) for child, _, passes in BRANCHES[node] if passes(x)]
        waiting += taken or [(child, weight * share) for child, share, _ in BRANCHES[node]]
    return mixed'''

LIKELIEST = '''def _decide(shares):
    """The likeliest class, and the first of equals."""
    enough = max(shares) - {tie!r}
    return next(label for label, share in zip(CLASSES, shares) if share >= enough)'''

CHEAPEST = '''def _decide(shares):
    """The class of least expected cost, and the first of equals."""
    costs = {costs!r}  # [decision][true class]
    expected = [sum(cost * share for cost, share in zip(line, shares)) for line in costs]
    enough = min(expected) + {tie!r}
    return next(label for label, cost in zip(CLASSES, expected) if cost <= enough)'''

BLANK = """def _blank(value):
    return not isinstance(value, str) and str(value) in ("None", "nan", "NaN", "NaT", "<NA>")"""

UNMARKED = '''def _unmarked(value, marks):
    """In the training table, these stood for a missing value."""
    return None if value in marks else value'''

READERS = {
    "_number": '''def _number(value):
    """A duration or a time of day counts in seconds."""
    kind = type(value).__name__.lower()
    if kind == "time":
        value = value.hour * 3600 + value.minute * 60 + value.second + value.microsecond / 1e6
    elif kind.startswith("timedelta"):
        value = value / (type(value)(seconds=1) if kind == "timedelta" else type(value)(1, "s"))
    elif isinstance(value, str):
        value = float(value.strip() or "nan")
    return None if _blank(value) else float(value)''',
    "_text": """def _text(value, spellings=()):
    if _blank(value):
        return None
    if value in spellings:
        return spellings[value]
    return str(int(value) if isinstance(value, float) and value % 1 == 0 else value)""",
    "_code": '''def _code(value):
    """A category that is a number or a boolean, even if it comes as text."""
    if _blank(value):
        return None
    text = str(value).strip().lower()
    if text in ("false", "true"):
        return text == "true"
    try:
        return int(text) if text.lstrip("-").isdigit() else float(value)
    except ValueError:
        return None''',
    "_moment": '''def _moment(value, zoned):
    """A date, a time or its ISO 8601 text, in nanoseconds since 1970."""
    text = str(value).replace("Z", "+00:00")
    if _blank(value) or not text:
        return None
    year, month, day = map(int, text[:10].split("-"))
    clock, sign, offset = text[11:].partition("-" if "-" in text[11:] else "+")
    if bool(sign) != zoned:
        raise ValueError(f"{text!r} must have {'a' if zoned else 'no'} time zone, as in training.")
    clock, _, decimals = clock.partition(".")
    # A year counted from March ends with its leap day.
    year, month = divmod(year * 12 + month - 3, 12)
    days = year * 365 + year // 4 - year // 100 + year // 400 + (month * 153 + 2) // 5 + day
    seconds = (days - 719469) * 86400 + _seconds(clock)
    seconds += _seconds(offset) if sign == "-" else -_seconds(offset)
    return seconds * 10**9 + int(decimals[:9].ljust(9, "0"))


def _seconds(clock):
    digits = clock.replace(":", "").ljust(6, "0")
    return int(digits[:2]) * 3600 + int(digits[2:4]) * 60 + int(digits[4:])''',
}
