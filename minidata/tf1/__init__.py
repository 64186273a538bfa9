"""TensorFlow 1's iterators, and the placeholders that they feed."""
