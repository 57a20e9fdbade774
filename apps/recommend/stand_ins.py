"""Stand-ins for the members of an approved collection that have dropped out."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ml.answers import Answers
from ml.arrays import Rows, as_rows


class Gap(NamedTuple):
    member: int
    stand_in: int | None


def letting_stand_ins_in(answers: Answers) -> Answers:
    return replace(answers, curation=replace(answers.curation, approved=_Mended(answers)))


class _Mended(Mapping[int, Rows]):
    """Approved collections with their stand-ins. Each is mended when first asked for, as that takes a ranking."""

    def __init__(self, answers: Answers) -> None:
        self._answers, self._approved = answers, answers.curation.approved
        self._mended: dict[int, Rows] = {}

    def __getitem__(self, anchor: int) -> Rows:
        if anchor not in self._mended:
            self._mended[anchor] = with_stand_ins(self._answers, anchor, self._approved[anchor])
        return self._mended[anchor]

    def __iter__(self) -> Iterator[int]:
        return iter(self._approved)

    def __len__(self) -> int:
        return len(self._approved)


def with_stand_ins(answers: Answers, anchor: int, members: Rows) -> Rows:
    """The members, with a stand-in in the place of each that has dropped out and has one."""
    stand_ins = {gap.member: gap.stand_in for gap in gaps(answers, anchor, members) if gap.stand_in is not None}
    return as_rows(dict.fromkeys(stand_ins.get(member, member) for member in members.tolist()))


def gaps(answers: Answers, anchor: int, members: Rows) -> list[Gap]:
    """The members that may not be shown today, each with the nearest product that could take its place."""
    standing, found = answers.rules.collect(anchor, members), []
    room = answers.rules.constraints_for(anchor).size
    for member in members[~np.isin(members, standing)].tolist():
        stand_in = _nearest(answers, anchor, member, standing) if len(standing) < room else None
        found.append(Gap(member, stand_in))
        if stand_in is not None:
            standing = np.append(standing, stand_in)
    return found


def _nearest(answers: Answers, anchor: int, member: int, others: Rows) -> int | None:
    """The best alternative of the member's own category, else the best of any."""
    category = answers.rules.catalog.category
    for among in (category == category[member], None):
        found = answers.alternatives(anchor, others, 1, among)
        if len(found):
            return int(found[0])
    return None
