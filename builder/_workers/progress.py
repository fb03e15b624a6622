"""How a long job tells its caller what is going on."""

import logging


class Progress:
    """Shows nothing, and logs warnings. The command line draws a bar instead."""

    def expect(self, unit: str, count: int) -> None:
        """That many more of a unit, such as "commits" or "proofs", are to be done."""

    def advance(self, unit: str, count: int) -> None:
        """That many are done."""

    def note(self, message: str) -> None:
        """Something that the user should know, though nothing is wrong."""
        logging.getLogger("builder").info("%s", message)

    def tell(self, line: str) -> None:
        """How one piece of slow work has ended."""

    def warn(self, message: str) -> None:
        """One commit or defect went wrong. The run goes on, and the next tries it again."""
        logging.getLogger("builder").warning("%s", message)
