"""Turns a shop's ids for shoppers, visitors and orders into numbers that say nothing about them."""

from functools import lru_cache
from hashlib import blake2b

ADDRESS_GROUP_BYTES = 2


class Pseudonyms:
    """Keyed hashes. A shopper and a visitor get different numbers, even when they have the same id."""

    def __init__(self, shopper_key: str) -> None:
        self._key = bytes.fromhex(shopper_key)
        self._keyed = blake2b(key=self._key, digest_size=8)
        mask = blake2b(key=self._key, digest_size=8, person=b"shopper").digest()
        self._shopper_mask = int.from_bytes(mask, signed=True)

    def visitor(self, name: str) -> int:
        return self._hash(name)

    def shopper(self, name: str) -> int:
        return self._hash(name) ^ self._shopper_mask

    def order(self, name: str) -> int:
        """Shopify's export has #1001 where analytics and storefronts have 1001, so the sign is dropped."""
        return self._hash(name.removeprefix("#"))

    def address_group(self, address: str) -> int:
        """One of 65,536 groups. Each holds about 65,000 IPv4 addresses, so even the key cannot recover an address."""
        hashed = blake2b(address.encode(), key=self._key, digest_size=ADDRESS_GROUP_BYTES, person=b"address")
        return int.from_bytes(hashed.digest(), signed=True)

    def _hash(self, name: str) -> int:
        spelling = name.strip().lower() if "@" in name else name  # An email is the same in any letter case.
        hashed = self._keyed.copy()
        hashed.update(spelling.encode())
        return int.from_bytes(hashed.digest(), signed=True)


pseudonyms = lru_cache(maxsize=1)(Pseudonyms)
