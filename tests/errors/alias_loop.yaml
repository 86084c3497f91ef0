inputs: &a [x, *a]  # error at '*a': nothing called 'a'
