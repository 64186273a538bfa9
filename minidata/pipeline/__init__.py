"""A pipeline as data: its stages, their arguments, and the step that each names."""
