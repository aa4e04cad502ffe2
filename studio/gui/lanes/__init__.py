"""Linked waveform and spectrogram lanes, with their transport."""
