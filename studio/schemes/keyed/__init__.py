"""The default scheme: keyed noise carriers that choose the phase of the speech."""
