"""What speaks for and against a sighting, as named features. One module for each kind of value."""
