"""What a net is: its size, and the function that it computes. Nothing here knows a format."""
