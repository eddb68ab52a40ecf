"""Finds and imports a function's code."""
