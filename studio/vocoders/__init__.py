"""Mel spectrograms into waveforms."""
