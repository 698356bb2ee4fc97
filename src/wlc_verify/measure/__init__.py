"""What happened: W2 with its interval, and the margins of the assumptions."""
