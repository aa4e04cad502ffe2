"""The Studio tab: issue a clip, attack it and watch its mark."""
