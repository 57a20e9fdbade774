from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from apps.activity import erasing
from apps.core.access import Request, for_roles
from apps.core.models import Role


@require_POST
@for_roles(Role.ADMIN)
def erase_shopper(request: Request) -> HttpResponse:
    erase = erasing.erase_visitor if request.POST.get("kind") == "visitor" else erasing.erase_shopper
    if count := erase(request.POST.get("shopper", "")):
        messages.success(request, f"Erased {count:,} event{pluralize(count)}.")
    else:
        messages.info(request, "Nothing is stored under that id.")
    return redirect("settings")
