"""`bgplan review`: the store as a small web site."""
