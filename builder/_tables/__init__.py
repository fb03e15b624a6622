"""Reads data sets in the forms in which they are published, for `exclude`, `audit` and lists."""

from builder._tables.cells import read_csv, unpacked
from builder._tables.files import DataFile, files_in
from builder._tables.rows import Row, is_table, rows_of

__all__ = ["DataFile", "Row", "files_in", "is_table", "read_csv", "rows_of", "unpacked"]
