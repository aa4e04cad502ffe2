"""GROOT: the message becomes the starting latent of a frozen vocoder."""
