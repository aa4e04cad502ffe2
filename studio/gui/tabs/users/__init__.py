"""The Users tab: the registry, keys and backups."""
