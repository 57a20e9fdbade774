"""The rulebook as a grid: the children of one node against the children of another."""

from typing import NamedTuple

import numpy as np

from apps.rules.outline import TOP, Line, Outline
from ml.arrays import Codes
from ml.tree import Pair, Relation, Tree

WIDEST = 24


class Axis(NamedTuple):
    trail: list[Line]  # from the root down to the node whose children these are
    nodes: list[int]
    lines: list[Line]
    total: int


class Cell(NamedTuple):
    column: Line
    query: str  # names its two categories in a URL
    look: str
    words: str
    beneath: int  # pairs between categories further down


class Source(NamedTuple):
    """A pair higher up that some of the cells inherit from."""

    query: str
    never: bool
    words: str


def axis(outline: Outline, node: int, words: list[str]) -> Axis:
    """The largest children, or with words the largest of all below that hold them in their names."""
    while len(outline.children[node]) == 1:
        node = outline.children[node][0]
    found = outline.children[node] or ([] if node == TOP else [node])
    if words:
        below = range(len(outline.tree)) if node == TOP else outline.tree.branches[node].tolist()
        found = [each for each in below if all(word.casefold() in outline.names[each].casefold() for word in words)]
    largest = set(sorted(found, key=lambda each: -outline.products[each])[:WIDEST])
    nodes = sorted(largest, key=lambda each: outline.paths[each].casefold())
    trail = [] if node == TOP else outline.tree.lines[node]
    return Axis([outline.line(each) for each in trail], nodes, [outline.line(each) for each in nodes], len(found))


def grid(outline: Outline, rows: Axis, columns: Axis) -> tuple[list[tuple[Line, list[Cell]]], list[Source]]:
    beneath = _pairs_beneath(outline.tree, rows.nodes, columns.nodes).tolist()
    table, sources = [], {}
    for row, line, counts in zip(rows.nodes, rows.lines, beneath, strict=True):
        cells, decided = [], outline.tree.deciding(row, columns.nodes)
        for column, heading, (relation, pair), count in zip(columns.nodes, columns.lines, decided, counts, strict=True):
            look, words = standing(outline, row, column, relation, pair)
            words = f"{line.name} × {heading.name}: {words}"
            cells.append(Cell(heading, _query(outline, row, column), look, words, count))
            if pair and not pair.hint and {pair.a, pair.b} != {row, column}:
                sources[pair] = Source(_query(outline, pair.a, pair.b), pair.never, _named(outline, pair))
        table.append((line, cells))
    return table, list(sources.values())


def standing(outline: Outline, a: int, b: int, relation: Relation, pair: Pair | None) -> tuple[str, str]:
    """How two nodes stand: as a cell's look, and in words."""
    if pair is None:
        if relation == Relation.FREE or (a == b and outline.children[a]):
            return "free", "no rule"
        return "same", "kept apart as one category" if a == b else "kept apart, as one is above the other"
    look, words = ("never", "never") if pair.never else ("hint", "starter hint") if pair.hint else ("goes", "goes with")
    if {pair.a, pair.b} == {a, b}:
        return look, words
    return f"{look} inherited", f"{words}, inherited from {_named(outline, pair)}"


def _named(outline: Outline, pair: Pair) -> str:
    return f"{outline.paths[pair.a]} × {outline.paths[pair.b]}"


def _query(outline: Outline, a: int, b: int) -> str:
    return f"a={outline.ids[a]}&b={outline.ids[b]}"


def _pairs_beneath(tree: Tree, rows: list[int], columns: list[int]) -> Codes:
    """For each cell, how many pairs lie under it either way round, its own apart."""
    a, b = tree.table[:2, tree.table[3] == 0]

    def count(lines: Codes) -> Codes:
        left, top = ((lines[:, :, None] == nodes).any(axis=0).astype(np.float32) for nodes in (rows, columns))
        both_ways = (left[a] * left[b]).T @ (top[a] * top[b])
        return (left[a].T @ top[b] + left[b].T @ top[a] - both_ways).astype(int)

    return count(tree.ancestry) - count(tree.ancestry[-1:])
