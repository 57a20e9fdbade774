import sys

import click

from apps.project.startup import open_shop


@click.group()
def user() -> None:
    """Manage the people who sign in."""


def _password() -> str:
    if sys.stdin.isatty():
        return click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    return sys.stdin.readline().rstrip("\r\n")


@user.command("add")
@click.argument("name")
@click.option("--role", required=True, type=click.Choice(["admin", "merchandiser", "librarian", "validator"]))
def add_user(name: str, role: str) -> None:
    """Add a person. The password comes from a prompt or standard input."""
    open_shop()
    from apps.core import people

    people.add(name=name, role=role, password=_password())
    click.echo(f"Added {name} as {role}.", err=True)


@user.command("password")
@click.argument("name")
def set_password(name: str) -> None:
    """Give a person a new password, and lift a lock on their sign-in."""
    open_shop()
    from apps.core import people

    person = people.named(name)
    people.set_password(person, _password())
    click.echo(f"{person} has a new password.", err=True)


@click.group()
def key() -> None:
    """Manage the keys of the API."""


@key.command("add")
@click.argument("name")
@click.option("--publishable", is_flag=True, help="A key that may sit in a web page.")
def add_key(name: str, publishable: bool) -> None:
    """Print a new API key. It is shown only this once."""
    open_shop()
    from apps.api import keys

    click.echo(keys.add(name=name, publishable=publishable))
