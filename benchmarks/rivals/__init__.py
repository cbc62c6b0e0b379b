"""What tokenloupe is measured against: each is the plain way to do the job, and imports nothing of ours."""
