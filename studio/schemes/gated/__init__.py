"""The gated decoder that both papers use, and the offset search that lets it read real files."""
