import errno

DISK_FULL = "The disk is full. Make room on it, then try again."


class Refused(Exception):
    """Something a person asked for cannot be done. The message is a sentence for them that names the cause."""


class Conflict(Refused):
    """Someone else changed the same thing first."""


class StorageFailed(Exception):
    """The bucket did not do what was asked. Not an OSError, so that nothing takes it for a missing or bad file."""


def is_disk_full(error: BaseException | None) -> bool:
    """Whether a file or Postgres found no room, here or in what led to this error."""
    while error:
        if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or getattr(error, "pgcode", None) == "53100":
            return True
        error = error.__cause__ or error.__context__
    return False
