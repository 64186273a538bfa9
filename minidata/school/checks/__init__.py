"""What checks are written with: tasks, expectations, and inputs that watch an answer."""
