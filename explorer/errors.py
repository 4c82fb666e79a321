"""The errors that reach a user as one line, never as a traceback."""


class ExplorerError(ValueError):
    """Bad input, or a request that cannot be met. The message names the cause."""


class LimitError(ExplorerError):
    """The request is past a stated limit of size or memory. The message names the limit."""


class UndecidedError(LimitError):
    """A search ran out of its time budget before it could answer."""


class DeviceMemoryError(LimitError):
    """The GPU ran out of memory; the CPU may still manage."""


class Cancelled(BaseException):
    """The user stopped a job. Not an Exception, so that no handler of bad input swallows it."""
