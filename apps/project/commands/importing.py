from pathlib import Path
from typing import BinaryIO

import click

from apps.project.startup import open_shop


@click.command("import")
@click.argument("paths", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--dry-run", is_flag=True, help="Say what would change, and store nothing.")
@click.option("--full", is_flag=True, help="Delist the products that these files do not have.")
@click.option("--fetch-pictures", is_flag=True, help="Then fetch the pictures that products have as URLs.")
@click.option("--skip", multiple=True, metavar="NAME", help="Leave out a file, or a sheet such as 'shop.xlsx (Notes)'.")
@click.option("--report", "rows", type=click.File("wb", lazy=False), help="Write every outcome and change as CSV.")
def import_(
    paths: tuple[Path, ...],
    dry_run: bool,
    full: bool,
    fetch_pictures: bool,
    skip: tuple[str, ...],
    rows: BinaryIO | None,
) -> None:
    """Bring in files, or the files of folders: all of them, or none."""
    open_shop()
    from apps.exchange import remote_pictures
    from apps.exchange.importing import import_files
    from apps.jobs.terminal import progress_bar

    with progress_bar("Import") as progress:
        report = import_files(paths, dry_run=dry_run, full=full, skip=skip, progress=progress)
    click.echo(report)
    if rows:
        rows.write(report.as_csv())
    while fetch_pictures and not dry_run and (left := remote_pictures.waiting().count()):
        with progress_bar(f"{left:,} pictures") as progress:
            click.echo(remote_pictures.fetch_batch(progress))
