import os
from collections.abc import Callable
from typing import Any

import click

from apps.project.serving.address import Address
from apps.project.startup import open_shop


def address_options(command: Callable[..., Any]) -> Callable[..., Any]:
    host = click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
    port = click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0: any.")
    return host(port(command))


def claim(host: str, port: int) -> Address:
    """Call before the settings are read: whoever names an address means to be reached by it."""
    address = Address.free(host, port)
    os.environ["GOESWITH_HOSTS"] = ",".join(filter(None, [os.environ.get("GOESWITH_HOSTS"), address.name, host]))
    return address


@click.command()
@address_options
def serve(host: str, port: int) -> None:
    """Run the web server, the workers and the scheduler."""
    address = claim(host, port)
    open_shop()
    _serve(address)


@click.command()
@address_options
def web(host: str, port: int) -> None:
    """Run the web server, without workers."""
    address = claim(host, port)
    open_shop()
    _serve(address, workers=False)


@click.command()
@address_options
@click.option(
    "--products", default=600, show_default=True, type=click.IntRange(20, 200_000), help="On the first start."
)
def demo(host: str, port: int, products: int) -> None:
    """Serve a made-up shop, kept apart from real data. Anyone who can reach it can sign in."""
    address = claim(host, port)
    os.environ["GOESWITH_DEMO"] = "1"
    open_shop()
    from apps.project.demo import stock

    stock(products)
    _serve(address)


def _serve(address: Address, *, workers: bool = True) -> None:
    from django.conf import settings

    from apps.core import first_run
    from apps.jobs.kinds import Queue
    from apps.project.serving.supervisor import supervise

    def ready() -> None:
        url = settings.PUBLIC_URL or address.url
        if path := first_run.link():
            click.echo(f"Make the first admin at {url}{path}")
        click.echo(f"GoesWith is at {url}/ (Ctrl-C stops it)")

    supervise(address, list(Queue) if workers else [], ready)


@click.command()
@click.option("--only", type=click.Choice(["general", "training"]), help="Run just this one of the two.")
def worker(only: str | None) -> None:
    """Run the workers and the scheduler, without the web server."""
    open_shop()
    from apps.jobs.kinds import Queue
    from apps.project.serving.supervisor import supervise

    supervise(
        None,
        [Queue(only)] if only else list(Queue),
        lambda: click.echo("GoesWith is waiting for jobs (Ctrl-C stops it)"),
    )
