"""Helpers that the tests share: running the command, making inputs, and checking its rows."""
