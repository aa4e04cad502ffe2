"""The Compare tab: one utterance at two rates, by ear and by the figures."""
