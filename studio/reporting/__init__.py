"""Verification results as tables and as signed reports."""
