"""The one kind of error that users are meant to see."""


class SonotraceError(Exception):
    """Something the user can put right. The message says what, where and what to do."""
