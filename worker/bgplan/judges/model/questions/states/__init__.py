"""States: looks, arrangements and changes, and each shot's set, time and side."""
