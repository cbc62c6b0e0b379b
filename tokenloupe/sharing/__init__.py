"""Taking results elsewhere: links, model cards and the Hub."""
