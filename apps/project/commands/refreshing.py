import click

from apps.project.startup import open_shop


@click.command()
@click.option("--quick", is_flag=True, help="Leave out the encoders and the neural models.")
@click.option("--seconds", type=click.IntRange(1), help="Stop training each neural model after about this long.")
def refresh(quick: bool, seconds: int | None) -> None:
    """Train, measure and publish a release."""
    open_shop()
    from apps.jobs.running import run_here
    from apps.refresh.summary import summary
    from apps.releases.models import Release

    result = run_here(
        "refresh", **{name: given for name, given in {"quick": quick, "seconds": seconds}.items() if given}
    )
    release = Release.objects.get(pk=result["release"])
    click.echo(summary(release))
    if release.state == Release.State.HELD:
        raise click.ClickException(result["summary"])
    click.echo(result["summary"])
