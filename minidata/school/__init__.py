"""What teaches and grades. The library needs none of it."""
