"""The models, and the form in which they are stored. TensorFlow is imported only to fit or load a network."""
