"""Reading code: the only package that imports tree-sitter. It knows no language by name."""

from builder._syntax.languages import file_role, grammars_version, language_of
from builder._syntax.lines import line_hunks

__all__ = ["file_role", "grammars_version", "language_of", "line_hunks"]
