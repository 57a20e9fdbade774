from io import BytesIO

import numpy as np
import pytest
from PIL import Image

from apps.catalog.models import Product
from apps.exchange.pictures import keep
from apps.jobs import queue
from apps.jobs.models import Job
from apps.jobs.running import run_here, run_waiting
from apps.refresh import encoding, evaluation, refreshing
from apps.refresh.encoding import encode
from apps.refresh.snapshot import read_snapshot
from apps.refresh.vector_cache import VectorCache
from ml.crew import Crew
from ml.stages import Stage
from tests.tiny_shop import KINDS, SERIES, run_refresh, serving


@pytest.fixture
def texts_read(tiny_shop, settings, tmp_path, monkeypatch):
    """Sets up a tiny untrained encoder in a folder, and lists the texts that it is given."""
    from transformers import BertConfig, BertModel, BertTokenizer

    from ml.encoders import TextEncoder

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *(word.lower() for word in SERIES + KINDS)]
    settings.TEXT_ENCODER = folder = str(tmp_path / "encoder")
    BertTokenizer(vocab={word: number for number, word in enumerate(words)}).save_pretrained(folder)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)

    read, run = [], TextEncoder.__call__
    monkeypatch.setattr(TextEncoder, "batch", 30)
    monkeypatch.setattr(TextEncoder, "__call__", lambda self, texts: read.extend(texts) or run(self, texts))
    return read


@pytest.fixture
def pictures(tiny_shop, settings, tmp_path):
    """Sets up a tiny untrained picture encoder and gives each product a picture. Returns the stored names in order."""
    from transformers import ViTConfig, ViTImageProcessorPil, ViTModel

    settings.MEDIA_ROOT = tmp_path / "pictures"
    settings.PICTURE_ENCODER = folder = str(tmp_path / "picture-encoder")
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    ViTModel(ViTConfig(image_size=16, **sizes)).save_pretrained(folder)
    ViTImageProcessorPil().save_pretrained(folder)

    products = list(Product.objects.order_by("id"))
    for shade, product in enumerate(products):
        Image.new("RGB", (16, 16), (3 * shade, 0, 0)).save(file := BytesIO(), "PNG")
        product.picture = keep(file.getvalue())
    Product.objects.bulk_update(products, ["picture"])
    return [product.picture for product in products]


def jobs_after_a_refresh(monkeypatch):
    """The kinds of the first few jobs that run, starting with a refresh that has time to encode just one batch."""
    monkeypatch.setattr(refreshing, "ENCODING_SECONDS", 1e-9)
    kinds, job = [], queue.enqueue("refresh")
    while job and len(kinds) < 6:
        run_waiting(job.pk)
        kinds.append(job.kind)
        job = Job.objects.filter(state="waiting").first()
    assert not Job.objects.filter(state="failed").exists()
    return kinds


def encoded_in(seconds):
    shelf, snapshot = read_snapshot()
    return encode(shelf, snapshot.content, seconds, Stage())


def test_only_a_text_that_changed_is_encoded_again(texts_read):
    before = encoded_in(60).content.text_vectors
    assert len(texts_read) == len(np.unique(before, axis=0)) == 80

    Product.objects.filter(pk=Product.objects.order_by("id").first().pk).update(title="Bora mirror shelf")
    after = encoded_in(60).content.text_vectors
    assert texts_read[80:] == ["Bora mirror shelf. "]
    assert np.flatnonzero((before != after).any(axis=1)).tolist() == [0]


def test_encoding_that_runs_out_of_time_goes_on_where_it_stopped(texts_read):
    first = encoded_in(1e-9)
    assert first.unfinished
    assert first.notes == ["50 of 80 texts are still to be encoded."]
    assert first.content.text_vectors is None

    rest = encoded_in(60)
    assert not rest.unfinished
    assert len(texts_read) == len(set(texts_read)) == 80
    assert np.linalg.norm(rest.content.text_vectors, axis=1) == pytest.approx(np.ones(80), abs=0.01)


def test_a_damaged_file_of_vectors_and_a_picture_that_was_missing_are_encoded_again(settings, tmp_path):
    settings.HOME = tmp_path
    cache = VectorCache("any")
    cache.add(["there", "missing"], np.array([[1, 0], [np.nan, np.nan]]))
    assert cache.missing(["there", "missing"]) == ["missing"]
    (file,) = cache.folder.iterdir()
    file.write_bytes(file.read_bytes()[:-1])
    assert cache.missing(["there"]) == ["there"]


def test_an_encoder_that_cannot_be_loaded_is_noted_and_the_refresh_goes_on(tiny_shop, hasty, settings, tmp_path):
    (tmp_path / "empty").mkdir()
    settings.TEXT_ENCODER = str(tmp_path / "empty")
    release = run_refresh()
    assert release.report["notes"] == [
        f"The encoder {settings.TEXT_ENCODER} could not be loaded, so new texts were left out."
    ]
    assert not release.quick
    assert serving() == release.pk


def test_an_evaluation_uses_the_cached_vectors_and_encodes_nothing(texts_read, monkeypatch):
    given = []
    monkeypatch.setattr(evaluation, "paper_tables", lambda snapshot, *_: given.append(snapshot.content) or [])
    run_here("evaluate", seconds=1)
    assert texts_read == []
    cached = encoded_in(60).content.text_vectors
    run_here("evaluate", seconds=1)
    assert np.array_equal(given[1].text_vectors, cached)


def test_shards_give_the_same_vectors_and_another_machine_finds_them_in_the_bucket(
    texts_read, in_bucket, settings, tmp_path, monkeypatch
):
    monkeypatch.setattr(encoding, "BLOCK", 30)
    (shelf, snapshot), two = read_snapshot(), Crew()
    two.size = 2
    shared = encode(shelf, snapshot.content, 60, Stage(), two).content.text_vectors
    settings.HOME = tmp_path / "another"
    assert np.array_equal(encoded_in(60).content.text_vectors, shared)
    assert len(texts_read) == 80

    settings.HOME, settings.BUCKET = tmp_path / "alone", ""
    assert np.array_equal(encoded_in(60).content.text_vectors, shared)
    assert len(texts_read) == 160


@pytest.mark.parametrize("few", [0, encoding.FEW_PICTURES], ids=["by listing", "one by one"])
def test_missing_pictures_do_not_keep_jobs_going_and_are_encoded_once_they_are_back(
    pictures, hasty, settings, monkeypatch, few
):
    monkeypatch.setattr(encoding, "FEW_PICTURES", few)
    lost = {path: path.read_bytes() for path in (settings.MEDIA_ROOT / name for name in pictures[:40])}
    for path in lost:
        path.unlink()
    assert jobs_after_a_refresh(monkeypatch) == ["refresh", "encode", "refresh"]
    encoded = encoded_in(60)
    assert encoded.notes == ["40 of 80 pictures are missing from storage, and were left out."]
    assert encoded.content.picture_vectors.any(axis=1).tolist() == [False] * 40 + [True] * 40

    for path, content in lost.items():
        path.write_bytes(content)
    assert encoded_in(60).content.picture_vectors.any(axis=1).all()


def test_texts_that_the_encoder_fails_on_do_not_keep_jobs_going(texts_read, hasty, monkeypatch):
    monkeypatch.setattr("ml.encoders.TextEncoder.__call__", lambda self, texts: np.full((len(texts), 8), np.nan))
    assert jobs_after_a_refresh(monkeypatch) == ["refresh"]
    assert encoded_in(60).notes == ["80 of 80 texts are still to be encoded."]
