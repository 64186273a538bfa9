"""What an element is: a nest of tensors, and the spec that describes it."""
