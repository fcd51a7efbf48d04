"""The suites: each times some queries and checks them against its targets."""
