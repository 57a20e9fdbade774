import signal
import subprocess
import sys

import psutil
import pytest

from tests.installations import eventually

# Uses the cluster as the database backend does, without the time that Django takes to start.
COUNT = """
import pathlib, sys, psycopg2
from apps.project.postgres.cluster import Cluster
cluster = Cluster(pathlib.Path(sys.argv[1]))
cluster.attach()
with psycopg2.connect(host=cluster.socket_folder, user="goeswith", dbname="postgres") as db, db.cursor() as sql:
    sql.execute("SELECT pg_advisory_xact_lock(1); CREATE TABLE IF NOT EXISTS visits ()")
    sql.execute("INSERT INTO visits DEFAULT VALUES")
    sql.execute("SELECT count(*) FROM visits")
    print(sql.fetchone()[0])
"""


def visit(installation, folder):
    return installation.start("-c", COUNT, folder, stdout=subprocess.PIPE)


def test_racing_commands_share_one_cluster_on_a_long_path_though_some_are_killed(installation):
    folder = installation.folder / ("a long name, with 'quotes' and 靴 " * 5)
    doomed = visit(installation, folder)
    eventually(lambda: (folder / "data.new").exists() or doomed.poll() is not None)
    doomed.kill()
    doomed.communicate()
    racers = [visit(installation, folder) for _ in range(8)]
    counts = sorted(int(racer.communicate(timeout=120)[0]) for racer in racers)
    assert counts == list(range(counts[0], counts[0] + 8))
    eventually(lambda: not (folder / "data" / "postmaster.pid").exists())
    assert int(visit(installation, folder).communicate(timeout=120)[0]) == counts[-1] + 1


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux tells a process that its parent has died.")
def test_postgres_stops_with_a_killed_keeper_and_a_command_that_comes_meanwhile_starts_it_again(installation):
    installation.home.mkdir()
    code = f"{COUNT}    db.commit(); sys.stdout.flush(); input()"
    with installation.start("-c", code, installation.cluster, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as user:
        assert user.stdout.readline() == "1\n"
        postmaster = installation.postmaster()
        checkpointer = next(one for one in postmaster.children() if "checkpointer" in " ".join(one.cmdline()))
        checkpointer.suspend()  # The shutdown cannot finish without it.
        try:
            postmaster.parent().kill()
            eventually(lambda: "stopping" in (installation.cluster / "data" / "postmaster.pid").read_text(), 20)
            late = visit(installation, installation.cluster)
            eventually(lambda: any(file.path.endswith("start.lock") for file in psutil.Process(late.pid).open_files()))
        finally:
            postmaster.send_signal(signal.SIGINT)  # If the test fails, this keeps it from leaving a server behind.
            checkpointer.resume()
        assert late.communicate(timeout=120)[0] == "2\n"
        user.kill()
    eventually(lambda: not installation.processes())


def test_a_cluster_of_a_version_that_the_machine_lacks_says_which(installation):
    data = installation.home / "postgres" / "data"
    data.mkdir(parents=True)
    (data / "PG_VERSION").write_text("99\n")
    assert "needs Postgres 99" in installation.run("key", "add", "shop", check=False).stderr


@pytest.mark.django_db
def test_search_ignores_case_beyond_ascii(django_user_model):
    django_user_model.objects.create(username="ÉLODIE-Ж")
    assert django_user_model.objects.filter(username__icontains="élodie-ж").exists()
