from django.http import HttpResponse
from django.shortcuts import render
from rest_framework.request import Request as ApiRequest

from apps.api.calls import Call
from apps.core.access import Request, for_roles
from apps.core.models import Role
from apps.project.metrics import exposition
from apps.project.status import findings


@for_roles(Role.ADMIN)
def status(request: Request) -> HttpResponse:
    return render(request, "shop/status.html", {"findings": findings()})


class Metrics(Call):
    schema = None
    methods_using_database = ("GET", "HEAD")

    def get(self, request: ApiRequest) -> HttpResponse:
        self.need_secret_key("read the metrics")
        return HttpResponse(exposition(), content_type="text/plain; version=0.0.4; charset=utf-8")
