"""The models. TensorFlow is loaded only when a network is fitted or loaded."""
