"""A signed-in person at the running server, whose every request is timed."""

import time
from collections import defaultdict
from typing import Any
from urllib.parse import urlsplit

import click
import requests
from bs4 import BeautifulSoup
from django.urls import resolve, reverse

from apps.core.models import Edit
from apps.jobs.models import Job
from apps.jobs.running import run_waiting


def at(route: str, *arguments: object) -> str:
    return reverse(route, args=arguments)


class Visitor:
    def __init__(self, site: str) -> None:
        self.site, self.session, self.here, self.page = site, requests.Session(), "/", ""
        self.milliseconds: dict[str, list[float]] = defaultdict(list)
        self.routes: set[str | None] = set()
        self.session.trust_env = False

    def sign_in(self, name: str, password: str) -> None:
        self.see("Sign-in page", at("sign-in"))
        self._send(None, "POST", at("sign-in"), data={"username": name, "password": password})

    def see(self, what: str, path: str, **query: Any) -> None:
        answer = self._send(what, "GET", path, params=query)
        if answer.status_code != 200:
            raise click.ClickException(f"{what}: {path} answered {answer.status_code}.")
        self.here, self.page = answer.url.removeprefix(self.site), answer.text

    def do(self, what: str, path: str, /, *, files: Any = None, stays: bool = False, **form: Any) -> None:
        """An action, and the screen that it leads to. With `stays`, its own answer is all that is shown."""
        answer = self._send(what, "POST", path, data=form, files=files, headers={"HX-Request": "true"})
        onward = answer.headers.get("Location") or answer.headers.get("HX-Redirect")
        onward = onward or (self.here if "HX-Refresh" in answer.headers else None)
        if answer.status_code >= 400 or "HX-Reswap" in answer.headers or not (onward or stays):
            said = " ".join(BeautifulSoup(answer.text, "html.parser").get_text().split())
            raise click.ClickException(f"{what}: {path} was refused ({answer.status_code}). {said[:300]}")
        if onward:
            self.see(f"{what}: the next screen", onward.removeprefix(self.site))
        else:
            self.page = answer.text

    def submit(self, what: str, path: str, /, **form: Any) -> None:
        """Opens a dialog over this page, and saves it."""
        beneath = self.here
        self.see(f"{what}: the form", path)
        self.here = beneath
        self.do(what, path, seen=self.field("seen"), **form)

    def undo(self, what: str) -> None:
        """The latest step. If that takes a job, it is run here."""
        edit = Edit.objects.only("reverts").latest("id")
        if edit.reverts_id:
            raise click.ClickException(f"There is nothing to undo: to {what} changed nothing.")
        self.do(f"Undo: {what}", at("undo", edit.pk))
        for job in Job.objects.filter(kind="undo", params__edit_id=edit.pk):
            run_waiting(job.pk)

    def field(self, name: str) -> str:
        return next(iter(self.fields(name)), "")

    def fields(self, name: str) -> list[str]:
        return [str(one["value"]) for one in BeautifulSoup(self.page, "html.parser").select(f'input[name="{name}"]')]

    def _send(self, what: str | None, method: str, path: str, **parts: Any) -> requests.Response:
        self.session.headers.update(
            {"Referer": self.site + self.here, "X-CSRFToken": self.session.cookies.get("csrftoken", "")}
        )
        began = time.perf_counter()
        answer = self.session.request(method, self.site + path, allow_redirects=False, timeout=60, **parts)
        if what:
            self.milliseconds[what].append(1000 * (time.perf_counter() - began))
            self.routes.add(resolve(urlsplit(path).path).url_name)
        return answer
