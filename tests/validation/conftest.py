import shutil

import numpy as np
import pytest

from apps.core.models import User
from apps.demo.shop import generate, write
from apps.exchange.importing import import_files
from apps.jobs.running import run_waiting
from apps.recommend import engine
from apps.refresh.snapshot import read_snapshot
from apps.releases import folders, live
from apps.releases.models import Release
from apps.validation import studies
from apps.validation.models import Study
from ml.answers import Answers
from ml.curation import Curation
from ml.digest import Digest
from ml.stages import Stage
from ml.training import Effort, train


@pytest.fixture(scope="session")
def made_up():
    return generate(products=150, shoppers=150)


@pytest.fixture(scope="session")
def files(made_up, tmp_path_factory):
    write(made_up, folder := tmp_path_factory.mktemp("shop"), pictures=False)
    return folder


@pytest.fixture
def new_release(db, files):
    """Imports the made-up shop. All releases are copies of one, which is trained once."""
    engine.forget()
    trained = files.with_name("trained")
    import_files([files / "products.csv", files / "collections.csv"] if trained.exists() else [files])
    if not trained.exists():
        shutil.copytree(folders.releases_folder() / _train(), trained)

    def make(state="waiting"):
        name = f"copy-{Release.objects.count()}"
        shutil.copytree(trained, folders.releases_folder() / name, dirs_exist_ok=True)
        return Release.objects.create(folder=name, state=state)

    yield make
    engine.forget()


def _train():
    shelf, snapshot = read_snapshot()
    recommender, _ = train(snapshot, Effort(cases=0), Stage(lambda share, step: None))
    events, anchors = snapshot.events, snapshot.catalog.for_sale.nonzero()[0]
    sales = np.bincount(events.product[events.purchase], minlength=snapshot.size).astype(np.float32)
    digest = Digest.make(Answers(snapshot.rules, Curation(), recommender, str), anchors, sales, lambda share: None)
    return folders.write(folders.Contents(shelf.products["sku"], recommender, digest), lambda contents: None)


@pytest.fixture
def release(new_release):
    live.publish(made := new_release(), None)
    return made


@pytest.fixture
def validators(db):
    return lambda count: [User.objects.create(username=f"judge-{n}", role="validator") for n in range(count)]


@pytest.fixture
def open_study(release):
    def start(*strategies, release=release, **plan):
        methods = [studies.method(release, name.removesuffix(" raw"), raw="raw" in name) for name in strategies]
        study = studies.start(Study(**{"name": "Autumn", "size": 10} | plan), methods)
        run_waiting(study.job_id)
        study.refresh_from_db()
        return study

    return start
