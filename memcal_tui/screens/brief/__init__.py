"""What assistants are told, and how they answered."""
