"""The window: a thin shell over the API."""
