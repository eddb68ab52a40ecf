"""Runs an OpenWhisk action as a function. Nothing here is imported for any other function."""
