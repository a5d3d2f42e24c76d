"""Errors meant for people. Each message is one line that names the cause and the mend."""


class BoxauditError(Exception):
    """Shown as it is, with no traceback, by the command line and the pages."""


class InputError(BoxauditError, ValueError):
    """A file, option or argument cannot be used."""


class WorkspaceError(BoxauditError):
    """The workspace cannot be read or written. Nothing was saved."""


class StaleEditError(BoxauditError):
    """Somebody changed the same thing after this reviewer last saw it. The edit was refused."""


class ReadOnlyError(BoxauditError):
    """The reviewer came by the audience's link, and may not decide."""
