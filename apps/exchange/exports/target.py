"""What each platform's writer is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from apps.exchange.storing.own_links import Links

Files = dict[str, bytes]  # by name


class Entry(NamedTuple):
    sku: str
    echo: dict[str, Any]  # see Listing
    links: Links


@dataclass(frozen=True)
class Target:
    name: str
    label: str
    links_label: str  # what the platform calls the links
    write: Callable[[Sequence[Entry], str, dict[str, str]], Files]  # entries, the files' first name, the shop's headers
    steps: str
    length: int = 10  # of a list, unless more products are pinned
    overwrites: bool = True  # whether its files change the shop's own data
    caution: str = ""
    # Each takes a SKU and its listing's echo. They tell whether a product can have a row, and can be a complement.
    writable: Callable[[str, dict[str, Any]], bool] = lambda sku, echo: True
    linkable: Callable[[str, dict[str, Any]], bool] = lambda sku, echo: True
    unwritable_because: str = ""
    unlinkable_because: str = ""
