"""What a net should compute: claims as equations, and the search for a row where one fails."""
