"""The film's nouns, each defined once, and the episode indexed."""
