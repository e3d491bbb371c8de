"""What the server keeps: rows in SQLite or PostgreSQL, files on disk or in S3.

Building a statement costs more than running it, so those on an upload's path are module constants.
"""
