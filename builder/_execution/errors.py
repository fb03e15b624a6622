"""Why a defect could not be run. Each message is a fixed phrase, then a colon and any details."""

from builder._errors import BuilderError


class SetupError(Exception):
    """The project cannot be run here. Its verdict is "unknown", and a later run tries again."""


class InstallError(SetupError):
    """An installer failed. `detail` is its cause in one line, and `output` all that it printed."""

    def __init__(self, detail: str, output: str = "") -> None:
        super().__init__(f"the installation failed: {detail}")
        self.detail, self.output = detail, output


class DeadlineError(BuilderError):
    """The time that the user gave the run is up. Nothing is stored."""


class MachineError(BuilderError):
    """A fault of this machine, such as a full disk. Nothing is stored."""
