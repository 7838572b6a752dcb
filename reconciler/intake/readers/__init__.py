"""One module for each kind of container. Each `read` puts contents in the spool, and says what they were called."""
