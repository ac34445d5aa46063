"""The tabs that show a result. Each works out its content on a thread, and only while it is on show."""
