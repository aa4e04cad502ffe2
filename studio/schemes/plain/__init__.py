"""No mark: a bare vocoder, as imported or trained, for a scheme to start from."""
