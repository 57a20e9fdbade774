"""What every command does first."""

import atexit
import gc
import os


def spare_the_collector() -> None:
    """Or it would walk the libraries' objects again and again as they load, and all of them at the end."""
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)


def set_up_django() -> None:
    spare_the_collector()
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "apps.project.settings"  # whatever another project left in this shell
    django.setup()


def open_shop() -> None:
    """Set Django up, with the database running and migrated."""
    set_up_django()

    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    from apps.core.locks import Lock, held
    from apps.project import agreement

    agreement.check(agreement.STORAGE)
    with held(Lock.MIGRATE):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)
