"""Model cards and loading."""
