"""Figures and widgets. Each figure function returns a `Picture`."""
