"""What the server keeps: rows in SQLite or PostgreSQL, files on disk or in S3."""
