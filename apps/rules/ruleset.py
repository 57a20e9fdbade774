"""Reads the librarians' rules into the form that the rule check takes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from apps.catalog.attributes import attribute_values
from apps.catalog.shelf import Shelf
from apps.core.bulk import read_frame
from apps.rules.models import CategoryPair, CollectionConstraints
from ml.arrays import NO_ROWS, Codes
from ml.rules import Constraints, Match, RuleSet
from ml.tree import Pair, Tree

PAIR = {"a_id": pl.Int64, "b_id": pl.Int64, **dict.fromkeys(["rule", "origin", "state", "attribute"], pl.String)}
_ACTIVE, _NEVER = CategoryPair.State.ACTIVE.value, CategoryPair.Rule.NEVER.value


def load_rules(shelf: Shelf, before: Tree | None = None) -> RuleSet:
    """The rule set before merchandisers' hides. It keeps a tree from `before` that is still true."""
    return with_pairs(RuleSet(shelf.catalog, before or Tree(NO_ROWS), constraints=_constraints(shelf)), shelf)


def with_pairs(rules: RuleSet, shelf: Shelf, drafts: Sequence[CategoryPair] = ()) -> RuleSet:
    """The rule set with the stored category pairs in place of its own, as they would be with these drafts."""
    stored = read_frame(CategoryPair.objects.filter(state=_ACTIVE).order_by("id"), PAIR)
    if drafts:
        drafted = pl.DataFrame([[getattr(pair, name) for name in PAIR] for pair in drafts], PAIR, orient="row")
        stored = pl.concat([stored.join(drafted, on=["a_id", "b_id"], how="anti"), drafted.filter(state=_ACTIVE)])
    placed = stored.select(
        *(pl.Series(end, shelf.nodes(stored[end]), pl.Int64) for end in ("a_id", "b_id")),
        never=pl.col("rule") == _NEVER,
        hint=(pl.col("rule") != _NEVER) & (pl.col("origin") == CategoryPair.Origin.STARTER.value),
    )
    parents = shelf.categories["parent_id"].fill_null(0).to_numpy()
    tree = Tree(np.where(parents > 0, shelf.nodes(parents), -1), tuple(map(Pair._make, placed.rows())))
    if tree.pairs == rules.tree.pairs and np.array_equal(tree.parent, rules.tree.parent):
        tree = rules.tree  # with all that it has worked out
    agreeing = placed.with_columns(stored["attribute"]).filter(pl.col("attribute") != "", never=False)
    matches = (_match(shelf, tree.branches[a], tree.branches[b], attribute) for a, b, *_, attribute in agreeing.rows())
    return replace(rules, tree=tree, matches=tuple(matches))


def _match(shelf: Shelf, a: Codes, b: Codes, attribute: str) -> Match:
    values = np.full(len(shelf), -1, np.int32)
    found = attribute_values(shelf.categories["id"].gather(np.concatenate([a, b])).to_list(), attribute)
    found = found.filter(pl.col("id") <= shelf.ids.max(initial=0))
    values[shelf.rows(found["id"])] = found["value"].rank("dense").to_numpy()
    return Match(np.isin(shelf.catalog.category, a), np.isin(shelf.catalog.category, b), values)


def _constraints(shelf: Shelf) -> dict[int, Constraints]:
    return {
        int(shelf.nodes(row.pk)): Constraints(
            size=row.size,
            same_color=row.usually_same_color if row.same_color is None else row.same_color,
            same_root=row.usually_same_root if row.same_root is None else row.same_root,
            same_brand=row.same_brand,
        )
        for row in CollectionConstraints.objects.all()
    }
