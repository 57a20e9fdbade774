from typing import Any

from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.views import LoginView
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from apps.core import first_run, people
from apps.core.access import Request, for_roles
from apps.core.errors import Refused
from apps.core.forms import FirstRunForm, OwnPasswordForm, SignInForm
from apps.core.models import Role, User
from apps.core.screens import back, refusals_on

WORK = {
    Role.MERCHANDISER: "Reviews and approves collections, pins and hides.",
    Role.LIBRARIAN: "Keeps the category tree, and says what never goes together.",
    Role.VALIDATOR: "Judges recommendations, blind to their source.",
    Role.ADMIN: "Brings data in, and manages people, keys and settings.",
}


class SignIn(LoginView):
    template_name = "people/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        roles = [(role.value, role.label, work) for role, work in WORK.items()]
        return super().get_context_data(roles=roles, is_new=first_run.is_due, has_admin=people.any_admin, **kwargs)


def _let_in(request: HttpRequest, person: User) -> None:
    auth.login(request, person, backend="django.contrib.auth.backends.ModelBackend")


@require_POST
def demo_sign_in(request: HttpRequest) -> HttpResponse:
    role = request.POST.get("role", "")
    if not settings.DEMO or role not in Role.values:
        raise Http404
    _let_in(request, User.objects.update_or_create(username=role, defaults={"role": role, "is_active": True})[0])
    return back(request)


@never_cache
def make_first_admin(request: HttpRequest) -> HttpResponse:
    if not first_run.opens(request.GET.get("token", "")):
        return redirect("sign-in")
    form = FirstRunForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            _let_in(request, first_run.make_admin(**form.cleaned_data))
            return redirect("import")
    return render(request, "people/first_run.html", {"form": form})


@for_roles(*Role)
def own_password(request: Request) -> HttpResponse:
    form = OwnPasswordForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            if not auth.authenticate(request, username=request.user.username, password=form.cleaned_data["old"]):
                raise Refused("That is not your current password.")
            people.set_password(request.user, form.cleaned_data["password"])
            auth.update_session_auth_hash(request, request.user)
            messages.success(request, "Your password is changed.")
            return redirect("home")
    return render(request, "people/password.html", {"form": form})
