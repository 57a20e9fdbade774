import click

from apps.project.startup import open_shop


@click.command()
@click.option("--quick", is_flag=True, help="Leave out the encoders and the neural models.")
@click.option("--seconds", type=click.IntRange(1), help="Stop training each neural model after about this long.")
@click.option("--epochs", type=click.IntRange(1), help="Train the session models for just so many epochs.")
def refresh(**options: bool | int | None) -> None:
    """Train, measure and publish a release."""
    open_shop()
    from apps.jobs.running import run_here
    from apps.refresh.summary import summary
    from apps.releases.models import Release

    result = run_here("refresh", **{name: given for name, given in options.items() if given})
    release = Release.objects.get(pk=result["release"])
    click.echo(summary(release))
    if release.state == Release.State.HELD:
        raise click.ClickException(result["summary"])
    click.echo(result["summary"])
