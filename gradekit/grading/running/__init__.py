"""A notebook's code in a worker: its statements, its answers, and stand-ins for wrong ones."""
