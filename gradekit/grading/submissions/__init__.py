"""What was handed in: archives, whose file is which, and the code in a notebook."""
