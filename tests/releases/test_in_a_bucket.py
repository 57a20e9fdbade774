"""Releases in a real object store, as one machine writes them and another reads them."""

import os
import shutil
import zipfile
from contextlib import contextmanager
from unittest.mock import Mock

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from urllib3.exceptions import SSLError

from apps.core.errors import StorageFailed
from apps.project.backup_files import read_files, write_files
from apps.releases import fetching, folders, pruning
from apps.releases.models import Release
from tests.installations import eventually
from tests.servers import free_ports
from tests.tiny_shop import complements_of, damage, run_refresh, serving

pytestmark = pytest.mark.usefixtures("tiny_shop", "hasty", "in_bucket")


def drop_copy(release):
    shutil.rmtree(folders.releases_folder() / release.folder)


@contextmanager
def bucket_down(settings):
    """Storages are made anew when their setting changes, and then find nothing at their address."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL_S3", f"http://127.0.0.1:{free_ports(1)[0]}")
        patch.setattr("botocore.retries.standard.ExponentialBackoff.delay_amount", lambda *_: 0)
        settings.STORAGES = dict(settings.STORAGES)
        yield
    settings.STORAGES = dict(settings.STORAGES)


@pytest.mark.django_db(transaction=True)
def test_with_the_bucket_down_a_copy_serves_until_the_live_release_can_be_fetched(settings, monkeypatch, client_as):
    monkeypatch.setattr(fetching, "RETRY_SECONDS", 0.2)
    old, live = run_refresh(quick=True), run_refresh(quick=True)
    drop_copy(live)
    with bucket_down(settings):
        assert serving() == old.pk
        assert len(complements_of("Alven-Tap")) == 3
        status = client_as("admin").get("/status/").text
        assert f"{live} is being fetched from the bucket" in status
        assert "The bucket shop failed: Could not connect" in status
    eventually(lambda: serving() == live.pk and not fetching.is_coming(live))


@pytest.mark.django_db(transaction=True)
def test_a_download_that_breaks_off_leaves_no_part_behind_and_is_tried_again(monkeypatch):
    monkeypatch.setattr(fetching, "RETRY_SECONDS", 0.2)
    drop_copy(live := run_refresh(quick=True))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("botocore.response.StreamingBody.read", broken := Mock(side_effect=SSLError("bad record")))
        with pytest.raises(StorageFailed, match="bad record"):
            folders.read(live.folder)
        assert not list(folders.releases_folder().glob("*/*.coming"))
        fetching.begin(live)
        eventually(lambda: broken.call_count > 2)
    eventually(lambda: not fetching.is_coming(live))
    assert folders.is_here(live.folder)


def test_the_bucket_mends_a_damaged_copy_and_is_backed_up_and_pruned(object_store, in_bucket, settings, tmp_path):
    release = run_refresh(quick=True)
    damage(release)
    assert serving() == release.pk

    default_storage.save("ab/cd.jpg", ContentFile(b"a picture"))
    drop_copy(release)
    with zipfile.ZipFile(tmp_path / "backup.zip", "w") as archive:
        write_files(archive)
    Release.objects.update(folder="elsewhere")
    pruning.prune()
    default_storage.delete("ab/cd.jpg")
    assert object_store.keys(in_bucket) == set()
    with pytest.raises(folders.Unreadable, match="is not in the bucket"):
        folders.inspect(release.folder)

    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        read_files(archive)
    assert default_storage.open("ab/cd.jpg").read() == b"a picture"
    assert len(folders.read(release.folder).skus) == 80


def test_a_machine_drops_its_copies_of_releases_that_are_gone():
    Release.objects.create(folder="kept", state="retired")
    for name in ("kept", "gone", "new.draft"):
        (folders.releases_folder() / name).mkdir(parents=True)
    for name in ("kept", "gone"):
        os.utime(folders.releases_folder() / name, (0, 0))
    pruning.prune_copies()
    assert {folder.name for folder in folders.releases_folder().iterdir()} == {"kept", "new.draft"}
