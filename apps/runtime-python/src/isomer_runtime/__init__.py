"""Runs one Python function. Functions import `isomer`, never this package."""
