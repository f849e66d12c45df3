"""What roles work with: the program, its groups and sizes, and the editor that changes it."""
