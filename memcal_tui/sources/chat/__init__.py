"""Live chat sources: Matrix, Slack, and the databases of Messages and WhatsApp on a Mac."""
