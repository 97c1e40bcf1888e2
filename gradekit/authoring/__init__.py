"""From a solution notebook to a hand-out: `new`, `build`, `release` and `update`."""
