"""The Train tab: start runs, and follow them through their folders."""
