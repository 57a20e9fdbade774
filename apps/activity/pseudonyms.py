"""Turns a shop's ids for shoppers, orders and visitors into numbers that say nothing about them."""

from collections.abc import Callable
from hashlib import blake2b

Pseudonym = Callable[[str], int]


def pseudonyms(shopper_key: str) -> Pseudonym:
    keyed = blake2b(key=bytes.fromhex(shopper_key), digest_size=8)

    def pseudonym(name: str) -> int:
        spelling = name.strip().lower() if "@" in name else name  # An email is the same in any letter case.
        hashed = keyed.copy()
        hashed.update(spelling.encode())
        return int.from_bytes(hashed.digest(), signed=True)

    return pseudonym


def order_pseudonyms(shopper_key: str) -> Pseudonym:
    """Shopify's export has #1001 where analytics and storefronts have 1001."""
    pseudonym = pseudonyms(shopper_key)
    return lambda name: pseudonym(name.removeprefix("#"))
