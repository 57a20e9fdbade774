from pathlib import Path

import click

from apps.project.startup import open_shop


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--format", required=True, type=click.Choice(["native", "shopify", "woocommerce", "magento", "google"]))
@click.option("--dry-run", is_flag=True, help="Say what would change, and write nothing.")
def export(folder: Path, format: str, dry_run: bool) -> None:
    """Write the complements and approved collections as files that a shop's platform takes."""
    open_shop()
    from apps.exchange import exporting
    from apps.jobs.terminal import progress_bar

    with progress_bar("Export") as progress:
        made = exporting.export(format, dry_run=dry_run, progress=progress)
    click.echo(made)
    if not dry_run:
        click.echo("\n".join(map(str, made.save(folder))))
