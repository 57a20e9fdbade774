"""Who may undo which step."""

from apps.core.models import Edit, Role, Topic, User

KEEPERS: dict[str, str] = {
    Topic.CATALOG: Role.LIBRARIAN,
    Topic.RULES: Role.LIBRARIAN,
    Topic.CURATION: Role.MERCHANDISER,
    Topic.RELEASE: Role.MERCHANDISER,
    Topic.ACCESS: Role.ADMIN,
}


def may_undo(user: User, edit: Edit) -> bool:
    """People undo their own steps, and anyone's within their own job."""
    if edit.author_id == user.pk and Topic.ACCESS not in edit.topics:
        return True
    return all(user.acts_as(role) for role in [KEEPERS[topic] for topic in edit.topics] or [Role.ADMIN])
