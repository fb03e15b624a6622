"""Reads what a model said, for `score` and for the task files that a release ships.

A release holds a copy of each module here, so each imports the standard library alone.
"""
