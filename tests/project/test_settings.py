import pytest
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command

from apps.project.storage import storages


@pytest.mark.django_db
def test_no_model_has_changed_without_its_migration():
    call_command("makemigrations", "--check", "--dry-run")


def test_behind_https_djangos_deployment_checks_find_nothing_and_hsts_covers_only_our_host(installation):
    installation.environment["GOESWITH_URL"] = "https://goeswith.example"
    said = installation.python(
        "from django.core.management import call_command; call_command('check', '--deploy', '--fail-level=WARNING')\n"
        "from django.test import Client\n"
        "print(Client().get('/sign-in/', secure=True, headers={'Host': 'localhost'})['Strict-Transport-Security'])"
    )
    assert said.splitlines()[-1] == "max-age=31536000"


@pytest.mark.parametrize(
    ("url", "sentence"),
    [
        ("mysql://me:hush@localhost/shop", "DATABASE_URL must look like"),
        ("postgres://me:hush@localhost:port/shop", "DATABASE_URL must look like"),
        ("postgres://me:hush@/shop?host={folder}", "The database failed: connection to server"),
    ],
)
def test_a_bad_database_url_gets_one_sentence_without_its_password(installation, url, sentence):
    installation.environment["DATABASE_URL"] = url.format(folder=installation.folder)
    failed = installation.run("key", "add", "shop", check=False)
    assert (failed.returncode, failed.stdout, failed.stderr.count("\n")) == (1, "", 1)
    assert sentence in failed.stderr
    assert "hush" not in failed.stderr


@pytest.mark.parametrize("url", ["shop", "https://shop/files", "s3://key:hush@shop", "s3://shop/../other"])
def test_a_bad_storage_url_is_refused_without_being_quoted(url, tmp_path):
    with pytest.raises(ImproperlyConfigured, match=r"^GOESWITH_STORAGE must look like s3://BUCKET or \S+PREFIX\.$"):
        storages(url, tmp_path)
