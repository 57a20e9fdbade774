import sys
from pathlib import Path

import click

from apps.project.startup import open_shop


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option("--format", required=True, type=click.Choice(["native", "shopify", "woocommerce", "magento", "google"]))
@click.option("--dry-run", is_flag=True, help="Say what would change, and write nothing.")
@click.option("--previewed", metavar="CODE", help="Write nothing unless it is what the dry run with this code showed.")
@click.option("--no-own-links", is_flag=True, help="Confirm that the shop has no links that were set by hand.")
@click.option("--partial-import", is_flag=True, help="Confirm that the shop still has what the latest import lacked.")
def export(folder: Path, format: str, dry_run: bool, previewed: str | None, **flags: bool) -> None:
    """Write the complements and approved collections as files that a shop's platform takes."""
    open_shop()
    from apps.exchange import exporting
    from apps.exchange.exports import safety
    from apps.jobs.terminal import progress_bar

    answers = {name.replace("_", "-") for name, given in flags.items() if given}
    if format in exporting.TARGETS and not dry_run and sys.stdin.isatty():
        for name, (reason, statement) in safety.questions(exporting.TARGETS[format]).items():
            if name not in answers:
                click.confirm(f"{reason}\n{statement}. Is that so?", abort=True, err=True)
                answers.add(name)
    with progress_bar("Export") as progress:
        made = exporting.export(format, dry_run=dry_run, answers=answers, previewed=previewed, progress=progress)
    if not dry_run:
        click.echo("\n".join(map(str, [made, *made.save(folder)])))
    elif format in exporting.TARGETS:
        click.echo(made.files["changes.txt"].decode())
        click.echo("\n".join(["", *map(exporting.unanswered, made.questions.items())]))
        click.echo(f"To write exactly this or nothing, add --previewed {made.checksum}")
    else:
        click.echo(made)
