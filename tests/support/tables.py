"""The same rows, in each form in which data sets are published."""

import bz2
import csv
import gzip
import io
import json
import lzma
import tarfile
import zipfile

import pyarrow
from pyarrow import ipc, parquet


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def spreadsheet(rows, delimiter=",", above=""):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=delimiter)
    writer.writeheader()
    writer.writerows(rows)
    return (above + text.getvalue()).encode("utf-8-sig")


def columnar(rows, open_writer=parquet.ParquetWriter):
    table, sink = pyarrow.Table.from_pylist(rows), io.BytesIO()
    with open_writer(sink, table.schema) as writer:
        writer.write_table(table)
    return sink.getvalue()


def zipped(name, content):
    sink = io.BytesIO()
    with zipfile.ZipFile(sink, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, content)
        archive.writestr(f"__MACOSX/._{name}", b"\0\5")
    return sink.getvalue()


def tarred(name, content):
    sink, entry = io.BytesIO(), tarfile.TarInfo(name)
    entry.size = len(content)
    with tarfile.open(fileobj=sink, mode="w:gz") as archive:
        archive.addfile(entry, io.BytesIO(content))
    return sink.getvalue()


FORMS = {
    "a.jsonl": jsonl,
    "lines.json": jsonl,
    "train": jsonl,
    "a.json": lambda rows: json.dumps(rows, indent=1).encode(),
    "wrapped.json": lambda rows: json.dumps({"version": 1, "data": rows}).encode(),
    "a.csv": spreadsheet,
    "titled.csv": lambda rows: spreadsheet(rows, ";", "sep=;\r\nOur rows\r\n\r\n"),
    "a.tsv": lambda rows: spreadsheet(rows, "\t"),
    "a.parquet": columnar,
    "a.arrow": lambda rows: columnar(rows, ipc.new_stream),
    "a.feather": lambda rows: columnar(rows, ipc.new_file),
    "a.jsonl.gz": lambda rows: gzip.compress(jsonl(rows)),
    "a.jsonl.zst": lambda rows: pyarrow.compress(jsonl(rows), "zstd", asbytes=True),
    "a.csv.bz2": lambda rows: bz2.compress(spreadsheet(rows)),
    "a.csv.xz": lambda rows: lzma.compress(spreadsheet(rows)),
    "a.zip": lambda rows: zipped("a.parquet", columnar(rows)),
    "a.tgz": lambda rows: tarred("data/a.csv", spreadsheet(rows)),
}
