"""The default refresh, with texts and pictures already encoded."""

from collections.abc import Iterator, Sequence
from unittest.mock import patch

import numpy as np
from django.db.models import TextField, Value
from django.db.models.functions import Concat
from sklearn.feature_extraction.text import HashingVectorizer

from apps.catalog.models import Product
from apps.core import changes
from apps.core.models import Topic
from apps.refresh import encoding
from apps.refresh.snapshot import read_snapshot
from apps.releases.models import Release
from benchmarks.scale.bench import MB, Bench, Figure
from ml.stages import Stage

WIDTH, WORDS = 384, 2**14  # Both default encoders make 384 numbers.


def measure(bench: Bench) -> Iterator[Figure]:
    if bench.brief:
        with patch.dict("os.environ", GOESWITH_TEXT_ENCODER="", GOESWITH_PICTURE_ENCODER=""):
            ran = bench.run("refresh", "--seconds", "20")
        yield Figure("Refresh, training cut short", ran.seconds / 60, "min")
    else:
        _simulate_encodings()
        ran = bench.run("refresh", "--epochs", "5")
        yield Figure("Default refresh, with five epochs of zsf-c", ran.seconds / 60, "min", 80, 30)
    yield Figure("Refresh, private memory", ran.megabytes, "MB", *(() if bench.brief else (6000, 4000)))
    yield Figure("Refresh, disk at its fullest", ran.disk, "MB")
    release = Release.objects.get(state=Release.State.LIVE)
    session = release.report["sources"]["zsf-c"]
    yield Figure(f"  zsf-c on {session['learned_from']}", session["seconds"], "s")
    assert bench.brief or len(session["epochs"]) == 5
    files = (bench.home / "releases" / release.folder).iterdir()
    yield Figure("The release on disk", sum(file.stat().st_size for file in files) / MB, "MB")


def _simulate_encodings() -> None:
    """Real encoders would take hours. Sums of random word vectors stand in, for pictures those of colour and title."""
    Product.objects.filter(picture="").update(picture=Concat("color", Value(" "), "title", output_field=TextField()))
    changes.announce(Topic.CATALOG)
    words = np.random.default_rng(0).standard_normal((WORDS, WIDTH), np.float32)

    def encoder(contents: Sequence[str]) -> np.ndarray:
        return HashingVectorizer(n_features=WORDS).transform(contents) @ words / WIDTH**0.5

    shelf, snapshot = read_snapshot()
    with patch.multiple(encoding, _read=lambda name: (encoder, 4096), _look=lambda name: (encoder, 4096)):
        encoding.encode(shelf, snapshot.content, 3600, Stage())
