"""Runs random queries in each engine, on lakescan's tables and on the same rows in its memory."""
