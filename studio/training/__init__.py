"""Data, losses, and one loop for every stage."""
