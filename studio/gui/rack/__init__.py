"""The attack rack."""
