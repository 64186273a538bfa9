"""Running a pipeline: passes, threads, fast paths, and the search for a spec."""
