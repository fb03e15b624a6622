"""Runs inside the sandbox, on the project's own Python, 3.8 or newer. It imports no builder."""
