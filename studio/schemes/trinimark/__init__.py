"""TriniMark as published: a time-domain encoder and decoder, then a vocoder tuned to carry their mark."""
