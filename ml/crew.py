"""Lets a refresh hand parts of its work to others, without knowing who they are."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from ml.stages import Stage

Made = TypeVar("Made")
Work = TypeVar("Work", bound=Callable[..., Any])

PARTS: dict[str, Callable[..., Any]] = {}


def part(work: Work) -> Work:
    """Declare `work(*arguments, stage)`. It may run elsewhere, or twice. What goes in and out must suit `packing`."""
    PARTS[work.__name__] = work
    return work


class Crew:
    """A crew of one, who does each part when its result is asked for."""

    size = 1

    def start(self, title: str, work: Callable[..., Made], *arguments: object) -> Callable[[Stage], Made]:
        """Offer a part, and return the way to get what it makes. Call that once."""
        return partial(work, *arguments)

    def who_did_what(self) -> list[dict[str, Any]]:
        """A title, a worker and seconds for each part since the last call, if any were offered to others."""
        return []


ALONE = Crew()
