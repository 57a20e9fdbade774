"""What the librarian's views share."""

from typing import Any

from django.forms import BaseForm
from django.http import HttpResponse
from django_htmx.http import HttpResponseClientRedirect

from apps.core.access import Request, for_roles
from apps.core.errors import Refused
from apps.core.models import Role
from apps.core.screens import back
from apps.recommend.engine import Engine
from apps.rules.outline import Outline
from ml.snapshot import derived

for_librarians = for_roles(Role.LIBRARIAN)


@derived
def outline_of(shop: Engine) -> Outline:
    return Outline(shop.shelf, shop.rules.tree)


def cleaned(form: BaseForm) -> dict[str, Any]:
    """For a form that has no page of its own to show its errors on."""
    if not form.is_valid():
        raise Refused(str(next(iter(form.errors.values()))[0]))
    return form.cleaned_data


def redrawn(request: Request) -> HttpResponse:
    """Back to the page, after a form that htmx sent so that a refusal would leave its ticks in place."""
    return HttpResponseClientRedirect(back(request).url)
