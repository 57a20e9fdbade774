"""The one endpoint behind every Undo and Revert button."""

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_POST

from apps.core.access import Request, for_roles
from apps.core.edits import WHILE_WAITING, revert, sized
from apps.core.models import Edit, Role
from apps.core.screens import back
from apps.jobs.queue import enqueue


@require_POST
@for_roles(*Role)
def undo(request: Request, edit_id: int) -> HttpResponse:
    edit = get_object_or_404(sized(Edit.objects.all()), pk=edit_id)
    if not request.user.acts_as(edit.role):
        raise PermissionDenied
    if edit.size <= WHILE_WAITING:
        messages.success(request, revert(edit, request.user).summary)
    else:
        enqueue("undo", author=request.user, edit_id=edit.pk)
        messages.warning(request, f"Undoing: {edit.summary}. Jobs shows how it ends.")
    return back(request)
