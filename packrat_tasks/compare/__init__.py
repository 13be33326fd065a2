"""How two bakes of an atlas differ."""
