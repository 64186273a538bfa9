"""The algorithms behind `Dataset`, as plain generators."""
