"""The exceptions. Each is a `TipoffError`, and also the built-in one that fits."""


class TipoffError(Exception):
    """Anything that tipoff refuses."""


class SettingError(TipoffError, ValueError):
    """A setting is unknown, of the wrong type or out of range. The message names it."""


class InputError(TipoffError, ValueError):
    """The data is damaged, ambiguous, too small or past a limit."""


class FileError(TipoffError, OSError):
    """A file cannot be read or written, or writing it would replace one of yours."""


class DownloadError(TipoffError, OSError):
    """A service has blocked or refused the download, or had nothing that was asked for."""


class NoSuchInvestorError(TipoffError, LookupError):
    """No single investor has that id or name. The message lists the nearest."""


class UnidentifiedError(TipoffError):
    """The data cannot tell the effect that was asked for. The message says why."""
