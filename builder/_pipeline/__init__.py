"""Wires the stages together: one module a job. No stage imports another."""
