"""How long calls report back: the share done (0-1) and the current step, in words."""

from collections.abc import Callable

Progress = Callable[[float, str], None]


def silent(share: float, step: str) -> None:
    """The default: report to nobody."""
