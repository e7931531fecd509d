"""The neural models, and the code that trains them."""
