"""The errors a user can act on. Anything else that is raised is a bug."""

from os import PathLike


class TagwrightError(Exception):
    """Its message says what is wrong and what to do next."""


class UsageError(TagwrightError):
    """The request cannot be met as asked, such as a method that needs pixels given none."""


class FileError(TagwrightError):
    """One file cannot be read or written."""

    def __init__(self, path: str | PathLike[str], reason: str) -> None:
        super().__init__(path, reason)
        self.path = path
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.path}: {self.reason}"


class ModelError(FileError):
    """A saved model is missing, damaged, or from a newer release."""
