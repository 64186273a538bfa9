"""`minidata export --own`: the code of projects 1 and 2, laid out as a package."""
