"""Lets a file of refused rows name a shopper or a visitor by keyed hash, so that it holds nothing personal."""

import re

from apps.activity.pseudonyms import Pseudonyms

_STAND_IN = re.compile(r"pseudonym-([0-9a-f]{16})")


class FilePseudonyms(Pseudonyms):
    """Gives a stand-in the same pseudonym as the id that it stands for."""

    def stand_in(self, name: str) -> str:
        return name and f"pseudonym-{self._hash(name).to_bytes(8, signed=True).hex()}"

    def _hash(self, name: str) -> int:
        if found := _STAND_IN.fullmatch(name):
            return int.from_bytes(bytes.fromhex(found[1]), signed=True)
        return super()._hash(name)
