"""Importing this package declares the app's jobs and chores."""

from apps.exchange.tasks import exports, feeds, pictures, uploads

__all__ = ["exports", "feeds", "pictures", "uploads"]
