"""What a run leaves behind: its trace, saved runs and batch results."""
