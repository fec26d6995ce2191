"""Strategy tables: the policy interface and the file that holds it."""
