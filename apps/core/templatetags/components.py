"""The parts that screens are made of. docs/screens.md shows how to call them."""

from __future__ import annotations

from typing import Any

from django import template
from django.core.paginator import Page
from django.template import Context
from django.template.loader import render_to_string
from django.template.loader_tags import BLOCK_CONTEXT_KEY
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.safestring import mark_safe

register = template.Library()


@register.simple_tag(takes_context=True)
def title_again(context: Context) -> str:
    """The page's `title` block, which is also its heading unless it gives another."""
    return context.render_context[BLOCK_CONTEXT_KEY].get_block("title").render(context)


@register.simple_tag
def icon(name: str) -> str:
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name)


@register.simple_tag
def close_button() -> str:
    button = '<button type="button" class="button quiet square small" data-closes aria-label="Close">{}</button>'
    return format_html(button, icon("close"))


@register.simple_tag
def badge(text: str, tone: str = "") -> str:
    return format_html('<span class="badge {}">{}</span>', tone, text)


@register.simple_tag
def progress(share: float | None, label: str) -> str:
    """None is work of unknown length."""
    value = "" if share is None else format_html(' value="{}"', f"{share:.4f}")
    return format_html('<progress aria-label="{}"{}></progress>', label, value)


@register.inclusion_tag("components/stat.html")
def stat(label: str, value: Any, note: str = "", share: float | None = None) -> dict[str, Any]:
    return {"label": label, "value": value, "note": note, "share": share}


@register.simple_block_tag
def table(content: str, label: str, stacked: bool = False) -> str:
    """On a phone, a `stacked` table puts each row's cells one below another, and any other scrolls sideways."""
    box = '<div class="table{}" role="group" aria-label="{}" tabindex="0"><table>{}</table></div>'
    return format_html(box, " stacked" if stacked else "", label, content)


@register.simple_block_tag
def empty_state(content: str, title: str, icon: str = "inbox") -> str:
    return render_to_string("components/empty_state.html", {"content": content, "title": title, "icon": icon})


@register.simple_block_tag
def dialog(content: str, id: str, title: str, open: bool = False, wide: bool = False) -> str:
    parts = {"content": content, "id": id, "title": title, "open": open, "wide": wide}
    return render_to_string("components/dialog.html", parts)


@register.simple_tag
def into_dialog() -> str:
    """Attributes for an htmx request whose answer is an open dialog. The page has a <div id="dialog"> for it."""
    return mark_safe('hx-target="#dialog" hx-select="dialog" hx-swap="innerHTML" hx-replace-url="false"')


@register.simple_block_tag(takes_context=True)
def filters(context: Context, content: str) -> str:
    return render_to_string("components/filters.html", {"content": content, "path": context["request"].path})


@register.inclusion_tag("components/search_box.html", takes_context=True)
def search_box(context: Context, label: str) -> dict[str, Any]:
    return {"label": label, "words": context["request"].GET.get("q", "")}


@register.inclusion_tag("components/pagination.html", takes_context=True)
def pagination(context: Context, page: Page[Any]) -> dict[str, Any]:
    return {"page": page, "request": context["request"]}


@register.filter
def percent(share: float | None, places: int = 0) -> str:
    return "–" if share is None else f"{share:.{places}%}"
