"""The scene and its painters, and the diagrams and plots that are made of it."""
