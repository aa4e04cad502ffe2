"""Bits into audio, soft bits out. Schemes know tensors, not users or files."""
