"""What a merchandiser can do to a collection. Each step changes it in memory and says what it did."""

from dataclasses import dataclass
from datetime import date

import numpy as np

from apps.catalog.browsing import products_at
from apps.catalog.models import Product
from apps.core.errors import Refused
from apps.merchandising.models import Collection
from apps.recommend.stand_ins import with_stand_ins
from apps.review.board import Board
from apps.review.looks import obstacle, rows_of
from apps.review.proposals import note_proposal
from ml.arrays import Codes, Rows

State = Collection.State
ALTERNATIVES = 10


@dataclass
class Sketch:
    board: Board
    collection: Collection

    def approve(self) -> str:
        if len(self._standing()) == 0:
            raise Refused("Add a product first: shoppers would see nothing in this collection.")
        self.collection.state, self.collection.reason = State.APPROVED, ""
        note_proposal(self.board, self.collection)
        return f"Approved {self._it}"

    def reject(self, reason: str) -> str:
        self.collection.state, self.collection.reason = State.REJECTED, reason
        return f"Rejected {self._it}: {reason}"

    def place(self, product: Product, member: Product | None) -> str:
        """Put the product in a member's place, or after them all."""
        members, engine = list(self.collection.members), self.board.engine
        if product.pk in members:
            raise Refused(f"{product} is in this collection already.")
        if words := obstacle(engine, self._anchor, self._standing(without=member), product):
            raise Refused(f"{product} cannot join this collection. {words}")
        if member:
            members[self._place_of(member)] = product.pk
            return self._becomes(members, f"Swapped {product} into")
        if len(members) >= engine.rules.constraints_for(self._anchor).size:
            raise Refused("This collection is full. Swap or remove a product first.")
        return self._becomes([*members, product.pk], f"Added {product} to")

    def remove(self, member: Product) -> str:
        members = list(self.collection.members)
        del members[self._place_of(member)]
        return self._becomes(members, f"Removed {member} from")

    def move(self, member: Product, step: int) -> str:
        members, place = list(self.collection.members), self._place_of(member)
        members.insert(max(place + step, 0), members.pop(place))
        return self._becomes(members, "Reordered")

    def fill(self) -> str:
        engine, members = self.board.engine, self.collection.members
        best = engine.shelf.ids[engine.answers.proposal(self._anchor, kept=self._standing()).members].tolist()
        room = max(engine.rules.constraints_for(self._anchor).size - len(members), 0)
        added = [pk for pk in best if pk not in members][:room]
        if not added:
            raise Refused("No other product can join this collection under the rules.")
        return self._becomes(members + added, "Filled")

    def describe(self, name: str, starts: date | None, ends: date | None) -> str:
        self.collection.name, self.collection.starts, self.collection.ends = name, starts, ends
        return self._becomes(self.collection.members, "Changed the name or dates of")

    def accept_stand_ins(self) -> str:
        engine = self.board.engine
        rows = with_stand_ins(engine.answers, *rows_of(engine, self.collection))
        return self._becomes(engine.shelf.ids[rows].tolist(), "Accepted stand-ins in")

    def take_suggestion(self) -> str:
        """The page has sent the collection with the suggested members in it."""
        note_proposal(self.board, self.collection)
        return self._becomes(self.collection.members, "Took the suggestion for")

    def dismiss_suggestion(self) -> str:
        note_proposal(self.board, self.collection)
        return f"Dismissed the suggestion for {self._it}"

    def insist(self) -> str:
        """Keep it as it is, over what someone else saved meanwhile."""
        return f"Saved {self._it} over another version"

    def alternatives(self, member: Product | None) -> list[Product]:
        """The best for a place: first of the member's own category, then of as many others as there are."""
        engine, others = self.board.engine, self._standing(without=member)
        categories = engine.rules.catalog.category
        free = np.ones(len(categories), bool)
        free[engine.shelf.rows(self.collection.members)] = False
        alike = categories == categories[engine.shelf.rows(member.pk)] if member else np.zeros_like(free)
        first = engine.answers.alternatives(self._anchor, others, ALTERNATIVES, free & alike)
        second = engine.answers.alternatives(self._anchor, others, 8 * ALTERNATIVES, free & ~alike)
        second = second[np.argsort(_repeats(categories[second]), kind="stable")]
        first = first[: max(ALTERNATIVES // 2, ALTERNATIVES - len(second))]
        return products_at(engine.shelf, np.concatenate([first, second])[:ALTERNATIVES])

    @property
    def _anchor(self) -> int:
        return rows_of(self.board.engine, self.collection)[0]

    @property
    def _it(self) -> str:
        return f"the collection for {self.collection.anchor}"

    def _standing(self, without: Product | None = None) -> Rows:
        engine = self.board.engine
        members = [pk for pk in self.collection.members if without is None or pk != without.pk]
        return engine.rules.collect(self._anchor, engine.shelf.rows(members))

    def _place_of(self, member: Product) -> int:
        if member.pk not in self.collection.members:
            raise Refused(f"{member} is not in this collection.")
        return self.collection.members.index(member.pk)

    def _becomes(self, members: list[int], verb: str) -> str:
        """An approved collection stays approved. Any other is now a draft."""
        if self.collection.state != State.APPROVED:
            self.collection.state, self.collection.reason = State.DRAFT, ""
        elif not members:
            raise Refused("An approved collection needs a product. Reject it to take it off the shop.")
        self.collection.members = members
        return f"{verb} {self._it}"


def _repeats(codes: Codes) -> Codes:
    """How many equal codes stand before each."""
    return np.tril(codes[:, None] == codes, -1).sum(axis=1)
