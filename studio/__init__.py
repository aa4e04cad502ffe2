"""TriniMark Studio."""
