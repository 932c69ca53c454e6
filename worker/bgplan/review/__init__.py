"""The pages on which plans are reviewed: served by `site`, or saved as one file by `page`."""
