"""What a series' library, an episode's memory and people's corrections settle, as pure functions.

A message passes through `recall`, `merging` and `correcting`, then through `planning`, and last through `keeping`.
"""
