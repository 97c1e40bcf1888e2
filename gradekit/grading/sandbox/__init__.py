"""Start, watch and confine a process. Nothing here knows what a notebook is."""
