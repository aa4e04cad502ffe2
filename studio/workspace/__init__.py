"""Keys, users, the ledger and the audit log."""
