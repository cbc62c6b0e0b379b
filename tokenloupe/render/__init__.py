"""Results as HTML, charts and tables. All escaping of users' text happens here."""
