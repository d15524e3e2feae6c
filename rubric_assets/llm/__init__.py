"""One model interface: endpoint, local model, response store, ledger."""
