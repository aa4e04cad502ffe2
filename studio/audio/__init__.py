"""Reading, writing, resampling and playing sound, without torch."""
