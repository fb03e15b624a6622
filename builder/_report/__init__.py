"""One self-contained HTML page about a dataset and the models scored on it."""

from builder._report.page import Contents, render_page

__all__ = ["Contents", "render_page"]
