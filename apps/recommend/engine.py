"""All that answering needs, held in memory in each process and kept up with the change log."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import polars as pl
from django.db import Error, connection
from django.utils import timezone

from apps.catalog.shelf import Shelf
from apps.core import changes
from apps.core.bulk import one_moment
from apps.core.models import Change, Shop, Topic
from apps.jobs.queue import enqueue
from apps.merchandising.curation import Stale, load_curation
from apps.recommend.stand_ins import letting_stand_ins_in
from apps.releases.live import Loaded, load_live, serving
from apps.rules.ruleset import load_rules
from ml.answers import Answers
from ml.curation import Curation
from ml.digest import Digest
from ml.rules import RuleSet
from ml.scratch import discard_scratch

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.5


@dataclass(frozen=True)
class Engine:
    """The shop at one moment. It never changes: a change makes a new one."""

    change: int
    day: date
    shelf: Shelf
    rules: RuleSet
    curation: Curation
    collections: pl.DataFrame  # in every state, for the merchandiser's queue
    release: Loaded | None
    stand_ins_unasked: bool = False

    @cached_property
    def answers(self) -> Answers:
        recommender = self.release.contents.recommender if self.release else None
        answers = Answers(
            self.rules,
            self.curation,
            recommender,
            self.shelf.products["title"].__getitem__,
            self.digest.rankings if self.digest else None,
        )
        return letting_stand_ins_in(answers) if self.stand_ins_unasked else answers

    @property
    def digest(self) -> Digest | None:
        """Its rows are the shelf's first rows; newer products are not in it."""
        return self.release.contents.digest if self.release else None

    def with_release(self, release: Loaded) -> "Engine":
        return replace(self, release=release)


class _Keeper:
    def __init__(self) -> None:
        self.engine: Engine | None = None
        self.warm: Engine | None = None  # the newest that `follow` has made ready for the storefront
        self.checked = 0.0
        self.followed = self.down = False
        self.lock = threading.Lock()


_keeper = _Keeper()


def engine() -> Engine:
    """The shop as it is now, for one query to the database."""
    with _keeper.lock:
        return _update()


def recent_engine() -> Engine:
    """The shop as it was at most a moment ago, for the storefront. It goes on answering while the database is down."""
    held = _keeper.warm or _keeper.engine
    if held is None:
        return engine()
    if (
        _keeper.followed
        or time.monotonic() - _keeper.checked < POLL_SECONDS
        or not _keeper.lock.acquire(blocking=False)
    ):
        return held
    try:
        return _update()
    except Error as error:
        _lose_database(error)
        _keeper.checked = time.monotonic()
        return held
    finally:
        _keeper.lock.release()


def follow(warm: Callable[[Shelf], object], then: Callable[[Engine], object]) -> None:
    """`catch_up` in a thread, so that no request waits for a release to load or for a database that is down."""

    def take_turn() -> None:
        try:
            _leave_damaged_release()
            catch_up(warm, then)
        except Error as error:
            _lose_database(error)
        except Exception:
            logger.exception("Answering from memory, as the shop could not be read again.")
            time.sleep(10 * POLL_SECONDS)

    def for_ever() -> None:
        while True:
            time.sleep(POLL_SECONDS)
            take_turn()

    take_turn()
    connection.close()
    _keeper.followed = True
    threading.Thread(target=for_ever, daemon=True).start()


def catch_up(warm: Callable[[Shelf], object], then: Callable[[Engine], object]) -> None:
    """`warm` is called before the storefront gets a new engine, and `then` after."""
    if (now := engine()) is not (before := _keeper.warm):
        try:
            now.answers.warm_up()
            warm(now.shelf)
        finally:  # A cold engine is better than one that misses a hide or a revoked key.
            _keeper.warm = now
            if before and before.release is not now.release:
                discard_scratch()  # If the old release was overwritten during a call, a kernel zeroed the wrong places.
    then(now)


def _leave_damaged_release() -> None:
    if (held := _keeper.engine) and held.release and held.release.was_written_over():
        with _keeper.lock:
            held = _keeper.engine or held
            _keeper.engine = replace(held, release=load_live(held.shelf, None))
        if not serving(held.shelf):
            enqueue("refresh")


def has_engine() -> bool:
    return _keeper.engine is not None


def database_is_down() -> bool:
    return _keeper.down


def is_followed() -> bool:
    """Whether `follow` keeps this process up with the change log, so that no request has to."""
    return _keeper.followed


def _lose_database(error: Error) -> None:
    if not _keeper.down:
        logger.warning("Answering from memory, as the database is not: %s", error)
    _keeper.down = True
    connection.close()


def forget() -> None:
    """Drop what this process holds, as when its database has been replaced."""
    _keeper.engine = _keeper.warm = None


def _update() -> Engine:
    held, checked, day = _keeper.engine, time.monotonic(), timezone.localdate()
    if held is None or held.day != day or changes.newest() != held.change:
        with one_moment():
            held = _keeper.engine = replace(_next(held, day), stand_ins_unasked=_stand_ins_unasked())
    _keeper.checked, _keeper.down = checked, False
    return held


def _stand_ins_unasked() -> bool:
    return Shop.objects.filter(stand_ins_unasked=True).exists()


def _next(held: Engine | None, day: date) -> Engine:
    change = changes.newest()
    # The log is pruned, so a process that has lost its place in it starts again.
    if held and not Change.objects.filter(id=held.change).exists():
        held = None
    news = changes.since(held.change) if held else []
    topics = {one.topic for one in news}
    if held and held.day == day and topics <= {Topic.ACCESS}:
        return replace(held, change=change)

    products, anchors = _concerned(news, Topic.CATALOG), _concerned(news, Topic.CURATION)
    if held is None or products is None:
        shelf = Shelf.load()
    else:
        shelf = held.shelf.reread(products) if Topic.CATALOG in topics else held.shelf
    same_tree = held and shelf.categories is held.shelf.categories and Topic.RULES not in topics
    # A rule on an attribute holds products' values, which any change to products may have changed.
    same_tree = same_tree and held and not (held.rules.matches and Topic.CATALOG in topics)
    before = held.rules.tree if held else None
    rules = replace(held.rules, catalog=shelf.catalog) if held and same_tree else load_rules(shelf, before)
    release = held.release if held else None
    if not held or Topic.RELEASE in topics:
        release = load_live(shelf, release)
    partly = held and held.day == day and products is not None and anchors is not None
    stale = Stale(held.rules, held.curation, held.collections, anchors or set()) if held and partly else None
    return Engine(change, day, shelf, *load_curation(shelf, rules, day, stale), release)


def _concerned(news: list[Change], topic: str) -> set[int] | None:
    """The ids of the products that these changes were about, or None if they may have been about any."""
    named = [one.products for one in news if one.topic == topic]
    return None if None in named else {product for products in named for product in products or ()}
