"""Choosing what to issue, and to whom."""
