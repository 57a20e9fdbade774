"""How much time a refresh spends, by the size of the shop."""

from ml.snapshot import Snapshot
from ml.training import Effort

ENCODING_SECONDS = 60
ALL_THE_TIME = 7 * 24 * 3600
LARGE_LOG = 2_000_000  # events; a shop beyond this refreshes overnight, and its session model gets up to an hour


def quick_effort(snapshot: Snapshot) -> Effort:
    """A large shop's first release has fixed weights, as learning them would double its wait."""
    return Effort(cases=1500 if len(snapshot.events) < 300_000 and snapshot.size < 5000 else 0)


def full_effort(snapshot: Snapshot, *, stamp: bool, most_seconds: float | None = None, epochs: int = 0) -> Effort:
    events = len(snapshot.events)
    session = min(5 + events / 4000, 110) + min(max(events - LARGE_LOG, 0) / 2500, 3500)
    session = ALL_THE_TIME if epochs else session
    twin = min(5 + snapshot.size / 100, 40) + max(snapshot.size - 100_000, 0) / 1000
    seconds = {"zsf-c": session, "siamese": twin, "style": twin} | ({"stamp": session} if stamp else {})
    seconds = {name: min(own, most_seconds or own) for name, own in seconds.items()}
    return Effort(cases=min(max(3 * snapshot.size, 3000), 30_000), seconds=seconds, epochs=epochs)
