"""The `goeswith` command. Its commands import Django only once they run, so that `--help` answers at once."""

from typing import Any

import click

from apps.core.errors import DISK_FULL, Refused, StorageFailed, is_disk_full
from apps.project.commands import access, answering, backing_up, evaluating, exporting, importing, refreshing, serve


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        from django.core.exceptions import ImproperlyConfigured

        try:
            return super().invoke(ctx)
        except (Refused, StorageFailed, ImproperlyConfigured) as refusal:
            raise click.ClickException(str(refusal)) from refusal
        except Exception as error:
            from django.db import InterfaceError, OperationalError

            if is_disk_full(error):
                raise click.ClickException(DISK_FULL) from error
            if not isinstance(error, OSError | OperationalError | InterfaceError) or isinstance(error, BrokenPipeError):
                raise
            cause = " ".join(str(error).split())
            raise click.ClickException(
                cause if isinstance(error, OSError) else f"The database failed: {cause}"
            ) from error


@click.group(cls=Commands)
def main() -> None:
    """GoesWith tells an online shop what goes with each product."""


COMMANDS: list[click.Command] = [
    serve.demo,
    serve.serve,
    serve.web,
    serve.worker,
    importing.import_,
    exporting.export,
    refreshing.refresh,
    evaluating.evaluate,
    answering.recommend,
    answering.score,
    access.user,
    access.key,
    backing_up.backup,
    backing_up.restore,
]
for command in COMMANDS:
    main.add_command(command)
