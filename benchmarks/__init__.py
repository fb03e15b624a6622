"""Measures speed and memory. Start with run.py."""
