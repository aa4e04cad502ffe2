"""The Verify tab: from dropped files to verdicts."""
