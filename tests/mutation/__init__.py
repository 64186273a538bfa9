"""Test the checks: plant every small fault in every solution, and see that each is rejected."""
