"""The folder that holds a key, the users, the ledger of issued clips and the audit log."""
