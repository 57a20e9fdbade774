"""An anchor's collection as shoppers see it."""

from apps.recommend.engine import Engine
from ml.arrays import NO_ROWS, Rows


def approved(engine: Engine, anchor: int) -> Rows:
    """The approved members that may be shown today, in order."""
    return engine.rules.collect(anchor, engine.answers.curation.approved.get(anchor, NO_ROWS))
