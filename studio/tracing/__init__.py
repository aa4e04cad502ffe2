"""From a clip to a verdict."""
