"""From a source and a user to a clip that is read back and in the ledger."""
