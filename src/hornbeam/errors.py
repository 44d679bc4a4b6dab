"""The errors that a user can mend."""


class HornbeamError(ValueError):
    """Bad input or an impossible request. The message names the cause and the fix."""


class WrongTypeError(HornbeamError, TypeError):
    """As `HornbeamError`, where scikit-learn's callers may expect a `TypeError`."""
