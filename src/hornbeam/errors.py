"""The errors that a user can mend."""


class HornbeamError(ValueError):
    """Bad input or an impossible request. The message names the cause and the fix."""
